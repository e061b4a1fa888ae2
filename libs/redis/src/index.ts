export { Cache } from './cache.js';
export { Channels, type Listener } from './channels.js';
export { reconnectDelay, RedisConnection } from './redis-connection.js';
export { RedisModule } from './redis.module.js';
