import { defineConfig, defineTool, z } from 'agentcore';

const refund = defineTool({
  name: 'refund',
  description: 'Refund a payment, and send a confirmation.',
  parameters: z.object({ payment: z.string(), notify: z.string() }),
  sources: { '/notify': ['user'] },
  run: () => 'Refunded.',
});

export default defineConfig({
  codeTools: [refund],
  agents: { support: { tools: ['refund', 'calculator'], grounding: 'verified', answers: 'verified' } },
});
