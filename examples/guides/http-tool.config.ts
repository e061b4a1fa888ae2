import { defineConfig } from 'agentcore';

export default defineConfig({
  httpTools: {
    find_order: {
      description: 'Find an order.',
      url: 'http://127.0.0.1:${SHOP_PORT:-8100}/orders',
      headers: { Authorization: 'Bearer ${SHOP_KEY}' },
      parameters: { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] },
      idempotent: true,
    },
  },
  agents: { support: { tools: ['find_order'], public: true } },
});
