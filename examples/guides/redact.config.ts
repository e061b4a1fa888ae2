import { defineConfig } from 'agentcore';

export default defineConfig({
  redact: ['card_numbers', (text) => text.replace(/\bPIN \d+/g, 'PIN [hidden]')],
  agents: { support: { public: true } },
});
