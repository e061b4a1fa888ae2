import { once } from 'node:events';
import { mkdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, StartError } from '#core';

interface Owner {
  pid: number;
  url: string;
}

const STALE_LOCK_MS = 10_000;

const ownerFile = (folder: string): string => join(folder, 'server.json');

/** Takes the folder for the database at `url`, since PGlite doesn't lock it. Gives the way to let go. */
export async function claimFolder(folder: string, url: string): Promise<() => Promise<void>> {
  const unlock = await lockFolder(folder);
  try {
    const owner = await liveOwner(folder);
    if (owner)
      throw new StartError(
        `DATA_DIR is in use by another AgentCore (process ${owner.pid}). Stop it, or set another DATA_DIR.`,
      );
    await writeFile(ownerFile(folder), JSON.stringify({ pid: process.pid, url } satisfies Owner), { mode: 0o600 });
    return () => rm(ownerFile(folder), { force: true });
  } finally {
    await unlock();
  }
}

/** Throws a StartError unless the folder can be written in. Gives the process that has it, if one does. */
export async function checkDataFolder(folder: string): Promise<number | undefined> {
  const unlock = await lockFolder(folder);
  await unlock();
  return (await liveOwner(folder))?.pid;
}

async function lockFolder(folder: string): Promise<() => Promise<void>> {
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const lock = `${ownerFile(folder)}.lock`;
    while (!(await tryLock(lock))) await sleep(100);
    return () => rm(lock, { recursive: true, force: true });
  } catch (error) {
    throw new StartError(
      `Can't write in DATA_DIR (${(error as NodeJS.ErrnoException).code ?? messageOf(error)}). Set it to a folder of yours.`,
    );
  }
}

/** Of several that make a folder, one succeeds. The libraries for this hook the process's signals, which may be a host's. */
async function tryLock(lock: string): Promise<boolean> {
  try {
    await mkdir(lock);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    // It is held for a moment, so an old one was left by a crash.
    const made = await stat(lock).catch(() => undefined);
    if (made && Math.abs(Date.now() - made.mtimeMs) > STALE_LOCK_MS) await rm(lock, { recursive: true, force: true });
    return false;
  }
}

/** The running server that has the folder. A process id or a port alone may be somebody else's after a crash. */
export async function liveOwner(folder: string): Promise<Owner | undefined> {
  try {
    const owner = JSON.parse(await readFile(ownerFile(folder), 'utf8')) as Owner;
    process.kill(owner.pid, 0);
    const socket = connect(Number(new URL(owner.url).port), '127.0.0.1');
    await once(socket, 'connect');
    socket.destroy();
    return owner;
  } catch {
    return undefined;
  }
}
