import { defineConfig, defineTool, z } from 'agentcore';

const refund = defineTool({
  name: 'refund',
  description: 'Refund an amount, in dollars.',
  parameters: z.object({ amount: z.number() }),
  approval: ({ amount }, { endUser }) => amount > (endUser?.private.refund_limit ?? 0),
  run: ({ amount }) => `Refunded $${amount}.`,
});

export default defineConfig({
  codeTools: [refund],
  agents: {
    support: {
      prompt: ({ endUser }) => `You work for ${endUser?.private.brand ?? 'our shop'}.`,
      tools: ['refund'],
      public: true,
      hooks: {
        message: ({ text }) => (/poem/i.test(text) ? { reply: 'I can only help with orders.' } : undefined),
        prepare: ({ endUser }) => (endUser?.private.blocked ? { tools: [] } : undefined),
        call: ({ arguments: { amount } }) => (amount > 500 ? { refuse: 'That needs a manager.' } : undefined),
        reply: ({ text }) => ({ text: text.replace('The tool refund returned: ', '') }),
      },
    },
  },
});
