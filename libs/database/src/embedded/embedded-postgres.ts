import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readFile, rename, rm } from 'node:fs/promises';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { join, resolve } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { vector } from '@electric-sql/pglite-pgvector';
import { builtFile } from '#config';
import { messageOf, StartError } from '#core';
import { Bridge } from './bridge.js';
import { claimFolder } from './data-folder.js';
import { syncedStorage } from './synced-storage.js';
import { vacuum } from './vacuum.js';

const VACUUM_EVERY_MS = 60_000;

export interface EmbeddedPostgres {
  url: string;
  close(): Promise<void>;
}

/** PGlite behind a loopback port and a password made for this start, so the rest sees an ordinary PostgreSQL. */
export async function startEmbeddedPostgres(
  dataDir: string,
  vacuumEveryMs = VACUUM_EVERY_MS,
): Promise<EmbeddedPostgres> {
  const password = randomBytes(24).toString('hex');
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `postgres://postgres:${password}@127.0.0.1:${(server.address() as AddressInfo).port}/postgres?sslmode=disable`;

  let releaseFolder: (() => Promise<void>) | undefined;
  let backend: PGlite;
  try {
    releaseFolder = await claimFolder(dataDir, url);
    backend = await openBackend(resolve(join(dataDir, 'postgres')));
  } catch (error) {
    server.close();
    await releaseFolder?.();
    if (error instanceof StartError) throw error;
    throw new StartError(
      `Can't open the embedded database in DATA_DIR (${messageOf(error)}). Restore a backup, or set another DATA_DIR.`,
    );
  }

  const bridge = new Bridge(backend, password);
  // A connection that fails is closed, which is how its client hears of it.
  const serve = (socket: Socket): void => void bridge.serve(socket).catch(() => undefined);
  sockets.forEach(serve);
  server.on('connection', serve);
  let vacuuming: Promise<unknown> = Promise.resolve();
  // One that fails is tried again at the next turn.
  const vacuumNext = (): unknown => (vacuuming = vacuuming.then(() => vacuum(backend, bridge)).catch(() => undefined));
  const timer = setInterval(vacuumNext, vacuumEveryMs).unref();
  return {
    url,
    async close(): Promise<void> {
      clearInterval(timer);
      for (const socket of sockets) socket.destroy();
      await vacuuming;
      await bridge.acquire();
      await backend.close();
      server.close();
      await releaseFolder();
    },
  };
}

async function openBackend(folder: string): Promise<PGlite> {
  if (!existsSync(folder)) {
    // Made aside and then moved, so that a first start that is killed leaves no half-made database.
    const draft = `${folder}.new`;
    await rm(draft, { recursive: true, force: true });
    const loadDataDir = new Blob([await readFile(builtFile('empty-database.tar.gz'))], { type: 'application/gzip' });
    await (await PGlite.create(draft, { loadDataDir })).close();
    await rename(draft, folder);
  }
  const backend = await PGlite.create({ ...syncedStorage(folder), extensions: { vector } });
  // Every client shares this one session, BullMQ's among them.
  await backend.exec(`SET search_path = public, bullmq; SET TIME ZONE 'UTC'`);
  return backend;
}
