import { DataSource, MigrationExecutor, type QueryRunner } from 'typeorm';
import { messageOf, StartError } from '#errors';
import { InitialSchema1798156800000 } from './migrations/1798156800000-initial-schema.js';
import { KeywordsVersion1798243200000 } from './migrations/1798243200000-keywords-version.js';
import { SubmissionsAndDeletions1798329600000 } from './migrations/1798329600000-submissions-and-deletions.js';

const MIGRATIONS = [InitialSchema1798156800000, KeywordsVersion1798243200000, SubmissionsAndDeletions1798329600000];

/** Brings the schema up to date in one transaction, under a lock, so that many processes can start at once. */
export function migrate(url: string): Promise<void> {
  return inTransaction(url, async (runner, migrations) => {
    await runner.query(`SELECT pg_advisory_xact_lock(hashtext('agentcore migrations'))`);
    await requireServerFeatures(runner);
    await migrations.executePendingMigrations();
    await runner.commitTransaction();
  });
}

/** Makes the checks of a start, and changes nothing. Gives the number of migrations that a start would run. */
export function inspectDatabase(url: string): Promise<number> {
  return inTransaction(url, async (runner, migrations) => {
    await requireServerFeatures(runner);
    return (await migrations.getPendingMigrations()).length;
  });
}

/** Whatever `work` does not commit is undone when the connection closes. */
async function inTransaction<T>(
  url: string,
  work: (runner: QueryRunner, migrations: MigrationExecutor) => Promise<T>,
): Promise<T> {
  const dataSource = new DataSource({
    type: 'postgres',
    url,
    migrations: MIGRATIONS,
    installExtensions: false,
    connectTimeoutMS: 10_000,
  });
  await dataSource.initialize().catch((error: unknown) => {
    throw new StartError(
      `Can't connect to PostgreSQL (${reasonOf(error)}). Check DATABASE_URL, and that the server is running.`,
    );
  });
  const runner = dataSource.createQueryRunner();
  try {
    await runner.startTransaction();
    return await work(runner, new MigrationExecutor(dataSource, runner));
  } catch (error) {
    if (error instanceof StartError) throw error;
    throw new StartError(`Can't migrate the database of DATABASE_URL, so nothing was changed: ${messageOf(error)}.`);
  } finally {
    await runner.release();
    await dataSource.destroy();
  }
}

async function requireServerFeatures(runner: QueryRunner): Promise<void> {
  const [server] = (await runner.query(`SELECT current_setting('server_encoding') AS encoding`)) as {
    encoding: string;
  }[];
  if (server?.encoding !== 'UTF8')
    throw new StartError("The database of DATABASE_URL is not UTF-8. Create one with ENCODING 'UTF8'.");
  await runner.query('CREATE EXTENSION IF NOT EXISTS vector').catch(() => {
    throw new StartError(
      'The database of DATABASE_URL lacks pgvector. Install it on the server, and run CREATE EXTENSION vector as a superuser.',
    );
  });
}

// The driver's own messages quote parts of the URL.
function reasonOf(error: unknown): string {
  const { code = messageOf(error) } = error as { code?: string };
  const known: Record<string, string> = {
    '28P01': 'wrong user or password',
    '28000': 'this user may not connect',
    '3D000': 'no such database',
  };
  return known[code] ?? code;
}
