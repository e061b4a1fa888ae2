import { defineConfig } from 'agentcore';

export default defineConfig({
  knowledge: { help: { description: "The shop's rules for delivery and returns." } },
  agents: { support: { knowledge: ['help'], public: true } },
});
