import type { PGlite } from '@electric-sql/pglite';
import type { Bridge } from './bridge.js';

// PostgreSQL's own rule for autovacuum.
const DUE_TABLES = `
  SELECT format('%I.%I', schemaname, relname) AS name FROM pg_stat_user_tables WHERE n_dead_tup > 50 + 0.2 * n_live_tup`;

/** PGlite has no autovacuum, so dead rows would fill its tables and indexes for good. Clients get a turn between tables. */
export async function vacuum(backend: PGlite, bridge: Bridge): Promise<void> {
  const alone = async (sql: string): Promise<{ name: string }[]> => {
    const release = await bridge.acquire();
    try {
      const [result] = await backend.exec(sql);
      return (result?.rows ?? []) as { name: string }[];
    } finally {
      release();
    }
  };
  await alone('SELECT pg_stat_force_next_flush()');
  for (const { name } of await alone(DUE_TABLES)) await alone(`VACUUM ${name}`);
}
