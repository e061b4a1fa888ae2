export { Database, type Queryable } from './database.js';
export { DatabaseModule, DatabaseUrl } from './database.module.js';
export { isOutage, isUniqueViolation } from './database-errors.js';
export { type OpenDatabase, openDatabase } from './open-database.js';
export { before, type Page, pageOf, type PageRequest } from './page.js';
