import { z } from 'zod';

const parameters = z.object({ ticket: z.number() });

export default {
  codeTools: [
    { name: 'label', description: 'Label.', parameters, run: () => 'Labelled.' },
    { name: 'close', description: 'Close.', parameters, run: () => 'Closed.', approval: true },
  ],
  agents: { clerk: { code: true, tools: ['label', 'close'], memory: false } },
  workflows: [
    {
      name: 'welcome',
      description: 'Greets a new customer.',
      async run({ name }, flow) {
        const text = await flow.step('draft', () => `Hello, ${name}.`);
        const { data } = await flow.approval('review', { text });
        await flow.sleep('pause', 2);
        return { sent: data.text };
      },
    },
  ],
};
