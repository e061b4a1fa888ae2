import { resolve } from 'node:path';
import type { INestApplicationContext } from '@nestjs/common';
import { Config } from '#config';
import { checkDataFolder, inspectDatabase } from '#database';
import { RedisConnection } from '#platform';
import { Log } from '#telemetry';
import type { Check } from './check.js';

/** The checks that a start makes, with nothing migrated. */
export function storeChecks(app: INestApplicationContext): Check[] {
  const { DATABASE_URL, DATABASE_SCHEMA, REDIS_URL, DATA_DIR } = app.get(Config).env;
  if (!DATABASE_URL || !REDIS_URL) return [{ subject: 'Embedded stores', run: () => checkEmbedded(DATA_DIR) }];
  return [
    { subject: 'PostgreSQL', run: () => checkPostgres(DATABASE_URL, DATABASE_SCHEMA) },
    { subject: 'Redis', run: () => checkRedis(REDIS_URL, app.get(Log)) },
  ];
}

async function checkEmbedded(folder: string): Promise<string> {
  const owner = await checkDataFolder(folder);
  return `${resolve(folder)} ${owner ? `is in use by process ${owner}` : 'can be written in'}.`;
}

async function checkPostgres(url: string, schema: string | undefined): Promise<string> {
  const { access, pending } = await inspectDatabase(url, schema);
  const connected = access.isPooled ? 'connected through a pooler' : 'connected';
  return pending
    ? `${connected}. Migrations that the next start will run: ${pending}.`
    : `${connected}, and up to date.`;
}

async function checkRedis(url: string, log: Log): Promise<string> {
  const connection = await RedisConnection.open(url, log);
  connection.onApplicationShutdown();
  return 'connected.';
}
