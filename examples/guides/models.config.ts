import { defineConfig } from 'agentcore';

export default defineConfig({
  models: {
    backup: { model: 'llama-3.3-70b', baseUrl: 'https://example.com/v1', apiKey: '${BACKUP_KEY}' },
    claude: { model: 'claude-sonnet-4-6', baseUrl: 'https://api.anthropic.com/v1', apiKey: '${ANTHROPIC_API_KEY}' },
  },
  agents: { support: { model: 'claude', utilityModel: 'backup', settings: { reasoning: 'low' } } },
});
