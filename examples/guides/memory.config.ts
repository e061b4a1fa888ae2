import { defineConfig } from 'agentcore';

export default defineConfig({ agents: { support: { tools: ['remember_fact', 'search_memory'], public: true } } });
