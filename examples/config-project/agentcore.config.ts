import { defineConfig, defineTool, z } from 'agentcore';
import { ORDERS } from './tools/orders.js';

const findOrder = defineTool({
  name: 'find_order',
  description: 'Find an order by its id.',
  parameters: z.object({ id: z.string().describe('Such as A-1001.') }),
  // It changes nothing, so a call that a crash cut off may be made again.
  idempotent: true,
  run: ({ id }) => ORDERS.get(id) ?? 'There is no such order.',
});

export default defineConfig({
  codeTools: [findOrder],
  agents: {
    support: { promptFile: 'prompts/support.md', tools: ['find_order'], public: true },
  },
});
