import { defineConfig } from 'agentcore';

export default defineConfig({
  knowledge: { handbook: { perTenant: true } },
  httpTools: {
    find_order: {
      description: 'Find an order.',
      url: 'https://shop.example/orders',
      parameters: { type: 'object', properties: { customer: { type: 'string' }, company: { type: 'string' } } },
      bind: { customer: 'end_user.id', company: 'end_user.tenant' },
    },
  },
  agents: { support: { tools: ['find_order'], knowledge: ['handbook'], public: true } },
});
