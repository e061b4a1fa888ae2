export { JobSender } from './job-sender.js';
export { QueueModule } from './queue.module.js';
export { QueueProcessor } from './queue-processor.js';
