import fs, { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { expect, jest, test } from '@jest/globals';
import { syncedStorage } from './synced-storage.js';

test('each commit is synced to disk', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'agentcore-test-'));
  const database = await PGlite.create(syncedStorage(folder));
  const fsync = jest.spyOn(fs, 'fsyncSync');
  try {
    await database.exec('CREATE TABLE notes (id int)');
    for (let id = 0; id < 5; id++) {
      fsync.mockClear();
      await database.query('INSERT INTO notes VALUES ($1)', [id]);
      expect(fsync).toHaveBeenCalled();
    }
  } finally {
    fsync.mockRestore();
    await database.close();
    rmSync(folder, { recursive: true });
  }
}, 120_000);
