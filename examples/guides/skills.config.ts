import { defineConfig } from 'agentcore';

export default defineConfig({ agents: { support: { skills: ['./skills'] } } });
