// Jest transforms TypeScript for test files only.
import { tsImport } from 'tsx/esm/api';

// The product is handed its settings, but these are read by its libraries directly.
const READ_BY_LIBRARIES = /^(OPENAI_|PG[A-Z]|OTEL_|LANGFUSE_|NODE_USE_ENV_PROXY$)/;

/** Makes what the test files share: one PostgreSQL with `STORES_BIN`, and a template of the embedded one without. */
export default async function setUp() {
  for (const name of Object.keys(process.env)) if (READ_BY_LIBRARIES.test(name)) delete process.env[name];

  if (process.env.STORES_BIN) {
    const { Postgres } = await tsImport('./stores/postgres.ts', import.meta.url);
    globalThis.sharedPostgres = await new Postgres().start();
    process.env.TEST_POSTGRES_URL = globalThis.sharedPostgres.url;
  } else {
    const { ensureTemplate } = await tsImport('./template-database.ts', import.meta.url);
    process.env.TEST_TEMPLATE_DATABASE = await ensureTemplate();
  }
}
