import { defineConfig } from 'agentcore';

export default defineConfig({
  clientTools: { pick_date: { description: 'Let the customer pick a day.' } },
  agents: { support: { tools: ['pick_date'], public: true } },
});
