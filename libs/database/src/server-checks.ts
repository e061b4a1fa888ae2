import type { QueryRunner } from 'typeorm';
import { StartError } from '#core';

async function firstRow<Row>(runner: QueryRunner, sql: string, values: unknown[] = []): Promise<Row | undefined> {
  const rows = (await runner.query(sql, values)) as Row[];
  return rows[0];
}

export async function requireUsableServer(runner: QueryRunner): Promise<void> {
  const server = await firstRow<{ encoding: string; readOnly: string }>(
    runner,
    `SELECT current_setting('server_encoding') AS encoding, current_setting('transaction_read_only') AS "readOnly"`,
  );
  if (server?.encoding !== 'UTF8')
    throw new StartError("The database of DATABASE_URL is not UTF-8. Create one with ENCODING 'UTF8'.");
  if (server.readOnly === 'on')
    throw new StartError('The database of DATABASE_URL is read-only. Set it to the primary, not to a replica.');
}

/** Makes `schema` the only one of this transaction, creating it if need be, and gives that search path. */
export async function enterSchema(runner: QueryRunner, schema: string | undefined): Promise<string | undefined> {
  // The setting allows no character that would need escaping.
  const path = schema && `"${schema}"`;
  if (path) {
    // Not IF NOT EXISTS, which needs the right to create one even if it exists.
    if (!(await firstRow(runner, 'SELECT FROM pg_namespace WHERE nspname = $1', [schema]))) {
      await runner.query(`CREATE SCHEMA ${path}`).catch(() => {
        throw new StartError(
          "DATABASE_SCHEMA can't be created. Run CREATE SCHEMA … AUTHORIZATION for the user of DATABASE_URL.",
        );
      });
    }
    await runner.query(`SET LOCAL search_path = ${path}`);
  }
  if (await firstRow(runner, 'SELECT WHERE current_schema() IS NOT NULL')) return path;
  throw new StartError(
    path
      ? 'The user of DATABASE_URL may not use DATABASE_SCHEMA. Run GRANT USAGE, CREATE ON SCHEMA for it.'
      : 'The search_path of the user of DATABASE_URL has no schema that it may use. Run CREATE SCHEMA … AUTHORIZATION for it.',
  );
}

/** A pooler greets a client with a process id of its own making. The embedded database greets with none. */
export async function isBehindPooler(runner: QueryRunner): Promise<boolean> {
  const { processID } = (await runner.connect()) as { processID: number | null };
  const backend = await firstRow<{ pid: number }>(runner, 'SELECT pg_backend_pid() AS pid');
  return processID !== null && processID !== backend?.pid;
}

const FIND_PGVECTOR = `
  SELECT quote_ident(nspname) AS schema, has_schema_privilege(pg_namespace.oid, 'USAGE') AS "mayUse",
    ARRAY(SELECT quote_ident(name) FROM unnest(current_schemas(false)) AS name) AS path
  FROM pg_extension JOIN pg_namespace ON pg_namespace.oid = extnamespace
  WHERE extname = 'vector'`;

/** Call it before `enterSchema`: a database has one pgvector, which its other applications need too. */
export async function installPgvector(runner: QueryRunner): Promise<void> {
  if (await firstRow(runner, FIND_PGVECTOR)) return;
  await runner.query('CREATE EXTENSION vector').catch(() => {
    throw new StartError(
      'The database of DATABASE_URL lacks pgvector. Install it on the server, and run CREATE EXTENSION vector as a superuser.',
    );
  });
}

/** Gives a search path that reaches pgvector, unless the present one does. */
export async function pathToPgvector(runner: QueryRunner): Promise<string | undefined> {
  const [found] = (await runner.query(FIND_PGVECTOR)) as [{ schema: string; mayUse: boolean; path: string[] }];
  const { schema, mayUse, path } = found;
  if (!mayUse)
    throw new StartError(
      `pgvector is in a schema that the user of DATABASE_URL may not use. Run GRANT USAGE ON SCHEMA ${schema} for it.`,
    );
  // Last, so that our tables are neither made in that schema nor hidden by its own.
  return path.includes(schema) ? undefined : [...path, schema].join(', ');
}

export function sharedSchemaError(evidence: string): StartError {
  return new StartError(
    `The database of DATABASE_URL holds another application's tables (${evidence}). AgentCore needs a database or schema of its own. Create a database, or set DATABASE_SCHEMA.`,
  );
}

const FIND_MIGRATIONS_TABLE = `
  SELECT has_table_privilege(oid, 'SELECT') AS "mayRead" FROM pg_class
  WHERE relname = 'migrations' AND relnamespace = quote_ident(current_schema())::regnamespace`;

/** Whether the schema has been migrated before. Throws if its `migrations` table lacks our first migration. */
export async function isInstalled(runner: QueryRunner, firstMigration: string): Promise<boolean> {
  const table = await firstRow<{ mayRead: boolean }>(runner, FIND_MIGRATIONS_TABLE);
  if (!table) return false;
  if (!table.mayRead) throw sharedSchemaError('"migrations", which this user may not read');
  // As JSON, since another application's table may have any columns.
  const ours = await firstRow(runner, `SELECT 1 FROM migrations WHERE to_jsonb(migrations.*) ->> 'name' = $1`, [
    firstMigration,
  ]);
  if (!ours) throw sharedSchemaError('"migrations"');
  return true;
}
