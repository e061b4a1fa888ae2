import { nextTick } from 'node:process';
import { expect, test } from '@jest/globals';
import { NestFactory } from '@nestjs/core';
import { Database, DatabaseAccess, DatabaseModule, isOutage } from '#database';
import { useSandbox } from '../support/use-sandbox.js';
import { describeOnServers } from './cluster.js';

const POOL_SIZE = 10;

describeOnServers('the pool', () => {
  const sandbox = useSandbox();

  test('outlives a connection that PostgreSQL ends just as it passes to a transaction', async () => {
    const app = await NestFactory.createApplicationContext(
      DatabaseModule.at(new DatabaseAccess(sandbox.databaseUrl!)),
      { logger: false },
    );
    const database = app.get(Database);
    const onEveryConnection = (sql) => Promise.all(Array.from({ length: POOL_SIZE }, () => database.query(sql)));
    try {
      await onEveryConnection('SELECT pg_sleep(0.1)');
      const doomed = onEveryConnection(`SET idle_session_timeout = '1ms'`);
      const waiting = database.transaction((connection) => connection.query('SELECT 1')).catch(isOutage);
      await new Promise(nextTick);
      // While this process is busy, each answer and the farewell after it gather, and are then read as one.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);

      await doomed;
      expect(await waiting).toBe(true);
      expect(await database.query('SELECT 1 AS one')).toEqual([{ one: 1 }]);
    } finally {
      await app.close();
    }
  });
});
