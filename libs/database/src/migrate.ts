import { DataSource, MigrationExecutor, type QueryRunner } from 'typeorm';
import { messageOf, StartError } from '#core';
import { connectionError } from './connection-error.js';
import { DatabaseAccess } from './database-access.js';
import { codeOf } from './database-errors.js';
import { InitialSchema1798156800000 } from './migrations/1798156800000-initial-schema.js';
import { KeywordsVersion1798243200000 } from './migrations/1798243200000-keywords-version.js';
import { SubmissionsAndDeletions1798329600000 } from './migrations/1798329600000-submissions-and-deletions.js';
import { Specs1798416000000 } from './migrations/1798416000000-specs.js';
import { AgentsAndCallers1798502400000 } from './migrations/1798502400000-agents-and-callers.js';
import { Waiting1798588800000 } from './migrations/1798588800000-waiting.js';
import { Files1798675200000 } from './migrations/1798675200000-files.js';
import { ChatsAndReplacements1798761600000 } from './migrations/1798761600000-chats-and-replacements.js';
import { Knowledge1798848000000 } from './migrations/1798848000000-knowledge.js';
import { KeyDetails1798934400000 } from './migrations/1798934400000-key-details.js';
import { StableRequests1799020800000 } from './migrations/1799020800000-stable-requests.js';
import { Outcomes1799107200000 } from './migrations/1799107200000-outcomes.js';
import { SafeDefaults1799193600000 } from './migrations/1799193600000-safe-defaults.js';
import { Readings1799280000000 } from './migrations/1799280000000-readings.js';
import { NamedSteps1799366400000 } from './migrations/1799366400000-named-steps.js';
import { Functions1799452800000 } from './migrations/1799452800000-functions.js';
import { People1799539200000 } from './migrations/1799539200000-people.js';
import { Tenants1799625600000 } from './migrations/1799625600000-tenants.js';
import { Connections1799712000000 } from './migrations/1799712000000-connections.js';
import { Workflows1799798400000 } from './migrations/1799798400000-workflows.js';
import {
  enterSchema,
  installPgvector,
  isBehindPooler,
  isInstalled,
  pathToPgvector,
  requireUsableServer,
  sharedSchemaError,
} from './server-checks.js';

export const MIGRATIONS = [
  InitialSchema1798156800000,
  KeywordsVersion1798243200000,
  SubmissionsAndDeletions1798329600000,
  Specs1798416000000,
  AgentsAndCallers1798502400000,
  Waiting1798588800000,
  Files1798675200000,
  ChatsAndReplacements1798761600000,
  Knowledge1798848000000,
  KeyDetails1798934400000,
  StableRequests1799020800000,
  Outcomes1799107200000,
  SafeDefaults1799193600000,
  Readings1799280000000,
  NamedSteps1799366400000,
  Functions1799452800000,
  People1799539200000,
  Tenants1799625600000,
  Connections1799712000000,
  Workflows1799798400000,
];

const DUPLICATE_NAME = ['42P07', '42710'];
const INSUFFICIENT_PRIVILEGE = '42501';

/** A database that has passed the checks, with a transaction open and the migrations' lock held. */
interface Checked {
  runner: QueryRunner;
  migrations: MigrationExecutor;
  access: DatabaseAccess;
  isNew: boolean;
}

/** Brings the schema up to date in one transaction, under a lock, so that many processes can start at once. */
export function migrate(url: string, schema?: string): Promise<DatabaseAccess> {
  return afterChecks(url, schema, async ({ runner, migrations, access }) => {
    await migrations.executePendingMigrations();
    await runner.commitTransaction();
    return access;
  });
}

/** Makes the checks of a start, and changes nothing. `pending` is the number of migrations that a start would run. */
export function inspectDatabase(url: string, schema?: string): Promise<{ access: DatabaseAccess; pending: number }> {
  return afterChecks(url, schema, async ({ migrations, access, isNew }) => {
    const pending = await migrations.getPendingMigrations();
    // A rehearsal finds names that are taken and rights that are missing. On tables in use it would hold locks.
    if (isNew) await migrations.executePendingMigrations();
    return { access, pending: pending.length };
  });
}

/** Whatever `work` does not commit is undone when the connection closes. */
async function afterChecks<T>(
  url: string,
  schema: string | undefined,
  work: (database: Checked) => Promise<T>,
): Promise<T> {
  const dataSource = new DataSource({
    type: 'postgres',
    url,
    schema,
    migrations: MIGRATIONS,
    installExtensions: false,
    connectTimeoutMS: 10_000,
    // The default one prints a failed migration, which we report ourselves.
    logger: 'debug',
  });
  await dataSource.initialize().catch((error: unknown) => {
    throw connectionError(error);
  });
  const runner = dataSource.createQueryRunner();
  try {
    await runner.startTransaction();
    await requireUsableServer(runner);
    await runner.query(`SELECT pg_advisory_xact_lock(hashtext('agentcore migrations'))`);
    await installPgvector(runner);
    const ownPath = await enterSchema(runner, schema);
    const isNew = !(await isInstalled(runner, InitialSchema1798156800000.name));
    const searchPath = (await pathToPgvector(runner)) ?? ownPath;
    if (searchPath) await runner.query(`SET LOCAL search_path = ${searchPath}`);
    const access = new DatabaseAccess(url, await isBehindPooler(runner), searchPath, schema);
    return await work({ runner, migrations: new MigrationExecutor(dataSource, runner), access, isNew });
  } catch (error) {
    throw error instanceof StartError ? error : migrationError(error);
  } finally {
    await runner.release();
    await dataSource.destroy();
  }
}

function migrationError(error: unknown): StartError {
  const reason = messageOf(error);
  if (DUPLICATE_NAME.includes(codeOf(error))) return sharedSchemaError(reason);
  const failure = `Can't migrate the database of DATABASE_URL, so nothing was changed: ${reason}.`;
  if (codeOf(error) === INSUFFICIENT_PRIVILEGE)
    return new StartError(`${failure} Its user must own AgentCore's tables, and needs GRANT CREATE ON SCHEMA.`);
  if (reason.includes('statement pooling'))
    return new StartError(`${failure} Set the pooler's pool_mode to transaction or session.`);
  return new StartError(failure);
}
