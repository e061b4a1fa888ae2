import { defineConfig } from 'agentcore';

export default defineConfig({
  httpTools: {
    list_tickets: { description: 'List the open tickets.', url: 'https://desk.example/list', idempotent: true },
    close_ticket: {
      description: 'Close a ticket.',
      url: 'https://desk.example/close',
      parameters: { type: 'object', properties: { id: { type: 'string' } } },
    },
  },
  agents: { clerk: { tools: ['list_tickets', 'close_ticket'], code: true } },
});
