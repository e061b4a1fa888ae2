import type { Config } from '#config';
import { liveOwner } from './embedded/data-folder.js';
import { migrate } from './migrate.js';

export interface OpenDatabase {
  url: string;
  close(): Promise<void>;
}

/** The database of `DATABASE_URL`, or else the embedded one in `DATA_DIR`, migrated and ready. */
export async function openDatabase({ env }: Config): Promise<OpenDatabase> {
  const database: OpenDatabase = env.DATABASE_URL
    ? { url: env.DATABASE_URL, close: () => Promise.resolve() }
    : await (await import('./embedded/embedded-postgres.js')).startEmbeddedPostgres(env.DATA_DIR);
  try {
    await migrate(database.url);
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}

/** For a command: the same database, through the server that has `DATA_DIR` if one is running. */
export async function joinDatabase(config: Config): Promise<OpenDatabase> {
  const owner = config.env.DATABASE_URL ? undefined : await liveOwner(config.env.DATA_DIR);
  return owner ? { url: owner.url, close: () => Promise.resolve() } : openDatabase(config);
}
