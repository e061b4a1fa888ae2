import { defineConfig } from 'agentcore';

export default defineConfig({
  mcpServers: {
    notes: { command: 'node', args: ['notes-server.js'], approval: true },
    crm: { url: 'https://crm.example/mcp', headers: { Authorization: 'Bearer ${SHOP_KEY}' } },
  },
  agents: { support: { tools: ['notes__add_note', 'crm__*'] } },
});
