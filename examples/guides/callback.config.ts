import { defineConfig } from 'agentcore';

export default defineConfig({
  httpTools: {
    make_invoice: { description: 'Make an invoice.', url: 'http://127.0.0.1:${SHOP_PORT:-8100}', callback: true },
  },
  agents: { support: { tools: ['make_invoice'] } },
});
