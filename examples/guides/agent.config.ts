import { defineConfig } from 'agentcore';

export default defineConfig({
  agents: {
    support: {
      description: 'Helps customers with their orders.',
      prompt: "Help the shop's customers. Keep your answers short.",
      tools: ['calculator'],
      public: true,
    },
  },
});
