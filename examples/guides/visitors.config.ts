import { defineConfig } from 'agentcore';

export default defineConfig({
  agents: { support: { prompt: "Help the shop's customers.", public: true, visitors: true, dailyTokens: 2_000_000 } },
});
