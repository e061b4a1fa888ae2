import { defineConfig, defineWorkflow, z } from 'agentcore';

const welcome = defineWorkflow({
  name: 'welcome',
  input: z.object({ name: z.string() }),
  async run({ name }, flow) {
    const { text } = await flow.agent('draft', 'writer', { message: `Welcome ${name}.` });
    const { approved, data } = await flow.approval('review', { text });
    if (approved) await flow.step('send', () => console.log(data.text));
    return { approved };
  },
});

export default defineConfig({
  workflows: [welcome],
  agents: { writer: { prompt: 'Write one line.', askUser: false } },
});
