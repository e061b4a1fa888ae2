export { Database, type Queryable } from './database.js';
export { DatabaseModule } from './database.module.js';
export { DatabaseAccess } from './database-access.js';
export { isOutage, isUniqueViolation } from './database-errors.js';
export { checkDataFolder } from './embedded/data-folder.js';
export { inspectDatabase } from './migrate.js';
export { joinDatabase, type OpenDatabase, openDatabase } from './open-database.js';
export { newestFirst, type Page, pageOf, type PageRequest } from './page.js';
export { Parameters } from './parameters.js';
