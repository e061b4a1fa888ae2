export { Deliveries, type Delivery } from './deliveries.js';
export { WebhookSender } from './webhook-sender.js';
export { WebhooksModule } from './webhooks.module.js';
