import { defineConfig } from 'agentcore';

export default defineConfig({ agents: { support: { tools: ['calculator'], public: true, onBusy: 'steer' } } });
