export type { Schedule, ShownSchedule } from './schedules/schedule.entity.js';
export { Scheduler } from './schedules/scheduler.js';
export { Schedules } from './schedules/schedules.js';
export { SchedulesModule } from './schedules/schedules.module.js';
export { Deliveries, type Delivery } from './webhooks/deliveries.js';
export { WebhookSender } from './webhooks/webhook-sender.js';
export { WebhooksModule } from './webhooks/webhooks.module.js';
export { SKIPS } from './schedules/schedule.entity.js';
