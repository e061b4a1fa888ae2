export { OUTBOX_SQL, Outbox, type OutboxEntry, type OutboxRow, type OutboxStatus } from './outbox.js';
export { OutboxModule } from './outbox.module.js';
export { NotYet, OutboxDrain, type Topic } from './outbox-drain.js';
