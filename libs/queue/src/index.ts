export { JobSender } from './job-sender.js';
export { QueueModule } from './queue.module.js';
export { PROCESSOR_OPTIONS, QueueProcessor } from './queue-processor.js';
