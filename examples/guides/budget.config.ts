import { defineConfig } from 'agentcore';

export default defineConfig({
  models: { 'my-model': { price: { input: 0.25, output: 2, cachedInput: 0.025 } } },
  agents: {
    support: { model: 'my-model', public: true, maxTokens: 50_000, dailyUsdPerUser: 0.5, dailyUsd: 200 },
  },
});
