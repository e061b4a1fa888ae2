import type { Config } from '#config';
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
