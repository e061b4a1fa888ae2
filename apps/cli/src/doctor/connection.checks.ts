import { existsSync } from 'node:fs';
import { ConnectionsModule, Credentials, KEY_CHANGED } from '#auth';
import type { Config } from '#config';
import { inspectDatabase } from '#database';
import { withDatabase } from '../with-modules.js';
import type { Check } from './check.js';

export function connectionChecks(config: Config): Check[] {
  return Object.keys(config.file.connections).length ? [{ subject: 'Credentials', run: () => checkKey(config) }] : [];
}

async function checkKey(config: Config): Promise<string> {
  const { DATABASE_URL, DATABASE_SCHEMA, DATA_DIR } = config.env;
  // Opening the database would make it, or migrate it under the servers that use it.
  const isBehind = DATABASE_URL
    ? (await inspectDatabase(DATABASE_URL, DATABASE_SCHEMA)).pending > 0
    : !existsSync(DATA_DIR);
  if (isBehind) return 'not checked before the next start.';
  const { present, previous, unknown } = await withDatabase(config, { imports: [ConnectionsModule] }, (app) =>
    app.get(Credentials).countByKey(),
  );
  if (unknown) throw new Error(`${unknown} can't be read. ${KEY_CHANGED}`);
  return `${present} under ENCRYPTION_KEY${previous ? `, and ${previous} still under PREVIOUS_ENCRYPTION_KEY, which a worker will move` : ''}.`;
}
