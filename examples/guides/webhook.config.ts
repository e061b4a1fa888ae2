import { defineConfig } from 'agentcore';

export default defineConfig({
  webhooks: [{ url: 'http://127.0.0.1:${SHOP_PORT:-8100}', secret: '${WEBHOOK_SECRET}', events: ['run.completed'] }],
  agents: { support: { tools: ['calculator'] } },
});
