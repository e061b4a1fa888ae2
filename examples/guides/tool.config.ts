import { defineConfig, defineTool, z } from 'agentcore';

const ORDERS = [{ id: 'A-1001', customer: 'customer-17', state: 'shipped' }];

const findOrder = defineTool({
  name: 'find_order',
  description: "Find one of the customer's orders.",
  parameters: z.object({ id: z.string(), customer: z.string() }),
  // The server fills this in, so the model can't ask for anybody else's order.
  bind: { customer: 'end_user.id' },
  idempotent: true,
  run: ({ id, customer }) =>
    ORDERS.find((order) => order.id === id && order.customer === customer)?.state ?? 'There is no such order.',
});

export default defineConfig({
  codeTools: [findOrder],
  agents: { support: { tools: ['find_order'], public: true } },
});
