import { defineConfig, defineTool, z } from 'agentcore';

const refund = defineTool({
  name: 'refund',
  description: 'Refund an amount, in dollars.',
  parameters: z.object({ amount: z.number() }),
  approval: ({ amount }) => amount > 50,
  run: ({ amount }) => `Refunded $${amount}.`,
});

export default defineConfig({ codeTools: [refund], agents: { support: { tools: ['refund'], public: true } } });
