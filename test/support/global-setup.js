import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

// The product is handed its settings, but these are read by its libraries directly.
const READ_BY_LIBRARIES = /^(OPENAI_|PG[A-Z]|OTEL_|LANGFUSE_|NODE_USE_ENV_PROXY$)/;

/** Makes what the test files share: a folder and, with `STORES_BIN`, one PostgreSQL. */
export default async function setUp() {
  for (const name of Object.keys(process.env)) if (READ_BY_LIBRARIES.test(name)) delete process.env[name];
  process.env.TEST_FOLDER = mkdtempSync(join(tmpdir(), 'agentcore-tests-'));
  if (!process.env.STORES_BIN) return;

  // Jest transforms TypeScript for test files only.
  const { tsImport } = await import('tsx/esm/api');
  const { Postgres } = await tsImport('./stores/postgres.ts', import.meta.url);
  globalThis.sharedPostgres = await new Postgres().start();
  process.env.TEST_POSTGRES_URL = globalThis.sharedPostgres.url;
}
