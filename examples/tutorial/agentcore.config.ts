import { defineConfig, defineTool, z } from 'agentcore';

const ORDERS = new Map([['A-1001', { item: 'Kettle', price: 80, state: 'shipped' }]]);

const findOrder = defineTool({
  name: 'find_order',
  description: 'Find an order by its id.',
  parameters: z.object({ id: z.string() }),
  idempotent: true,
  run: ({ id }) => ORDERS.get(id) ?? 'There is no such order.',
});

const refundOrder = defineTool({
  name: 'refund_order',
  description: 'Refund an amount of an order, in dollars.',
  parameters: z.object({ id: z.string(), amount: z.number() }),
  // Over $50, the call waits for a person.
  approval: ({ amount }) => amount > 50,
  run: ({ id, amount }) => `Refunded $${amount} of ${id}.`,
});

export default defineConfig({
  codeTools: [findOrder, refundOrder],
  agents: {
    support: {
      promptFile: 'prompts/support.md',
      tools: ['find_order', 'refund_order'],
      public: true,
      // Anybody may chat, so all of them together get a budget.
      visitors: true,
      dailyTokens: 1_000_000,
      hooks: {
        // It runs before the model, and may answer in its place.
        message: ({ text }) => (/poem/i.test(text) ? { reply: 'I can only help with orders.' } : undefined),
      },
    },
  },
});
