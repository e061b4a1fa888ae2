export { Health } from './health.js';
export { listen } from './listen.js';
export { findMetricsRefusal, isLocalRequest } from './local-requests.js';
export {
  requireServers,
  runService,
  type Service,
  type ServiceOptions,
  startModules,
  startService,
} from './service.js';
export { Repeater } from './repeater.js';
export { StopBudget } from './stop-budget.js';
export { unlessAborted } from './unless-aborted.js';
export { Cache } from './redis/cache.js';
export { Channels, type Listener } from './redis/channels.js';
export { RateCounters } from './redis/rate-counters.js';
export { RedisConnection } from './redis/redis-connection.js';
export { JobSender } from './queue/job-sender.js';
export { QueueModule } from './queue/queue.module.js';
export { PROCESSOR_OPTIONS, QueueProcessor } from './queue/queue-processor.js';
export { OUTBOX_SQL, Outbox, type OutboxEntry, type OutboxRow, type OutboxStatus } from './outbox/outbox.js';
export { OutboxModule } from './outbox/outbox.module.js';
export { NotYet, OutboxDrain, type Topic } from './outbox/outbox-drain.js';
export { KillableWork } from './killable/killable-work.js';
