export { Certificate } from './certificate.js';
export { needStores } from './need-stores.js';
export { PgBouncer, POOLER_BIN } from './pgbouncer.js';
export { createDatabase, Postgres, query } from './postgres.js';
export { Redis } from './redis.js';
export { STORES_BIN } from './store-folder.js';
