export { needStores } from './need-stores.js';
export { createDatabase, Postgres, query } from './postgres.js';
export { Redis } from './redis.js';
export { STORES_BIN } from './store-folder.js';
