export { Cache } from './cache.js';
export { Channels, type Listener } from './channels.js';
export { RateCounters } from './rate-counters.js';
export { CLIENT_OPTIONS, RedisConnection } from './redis-connection.js';
export { RedisModule } from './redis.module.js';
