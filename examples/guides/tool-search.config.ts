import { defineConfig } from 'agentcore';

export default defineConfig({
  mcpServers: { crm: { url: 'https://crm.example/mcp' } },
  agents: { ops: { tools: ['crm__*', 'calculator'], toolSearch: true, alwaysOffer: ['calculator'] } },
});
