import { defineConfig, z } from 'agentcore';

export default defineConfig({
  agents: {
    classifier: {
      prompt: 'Label the ticket.',
      askUser: false,
      outputSchema: z.object({ label: z.enum(['billing', 'delivery', 'other']) }),
    },
  },
});
