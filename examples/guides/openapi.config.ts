import { defineConfig } from 'agentcore';

export default defineConfig({
  openapi: {
    shop: {
      spec: 'shop.yaml',
      baseUrl: 'https://shop.example/v2',
      headers: { Authorization: 'Bearer ${SHOP_KEY}' },
      operations: ['getOrder'],
    },
  },
  agents: { support: { tools: ['shop__*'] } },
});
