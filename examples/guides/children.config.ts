import { defineConfig } from 'agentcore';

export default defineConfig({
  agents: {
    support: { prompt: 'Help customers. Ask research about other shops.', agents: ['research'], public: true },
    research: { description: 'Looks things up on the web.', tools: ['web_search'], askUser: false },
  },
});
