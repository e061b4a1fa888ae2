import type { Config } from '#config';
import { DatabaseAccess } from './database-access.js';
import { liveOwner } from './embedded/data-folder.js';
import { migrate } from './migrate.js';

export interface OpenDatabase {
  access: DatabaseAccess;
  close(): Promise<void>;
}

/** The database of `DATABASE_URL`, or else the embedded one in `DATA_DIR`, migrated and ready. */
export async function openDatabase({ env }: Pick<Config, 'env'>): Promise<OpenDatabase> {
  const server = env.DATABASE_URL
    ? { url: env.DATABASE_URL, close: () => Promise.resolve() }
    : await (await import('./embedded/embedded-postgres.js')).startEmbeddedPostgres(env.DATA_DIR);
  try {
    return { access: await migrate(server.url, env.DATABASE_URL && env.DATABASE_SCHEMA), close: () => server.close() };
  } catch (error) {
    await server.close();
    throw error;
  }
}

/** For a command: the same database, through the server that has `DATA_DIR` if one is running. */
export async function joinDatabase(config: Config): Promise<OpenDatabase> {
  const owner = config.env.DATABASE_URL ? undefined : await liveOwner(config.env.DATA_DIR);
  return owner ? { access: new DatabaseAccess(owner.url), close: () => Promise.resolve() } : openDatabase(config);
}
