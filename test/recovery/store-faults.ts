import pg from 'pg';
import type { Sandbox } from '../support/sandbox.js';

/** Takes one of a sandbox's own stores away, and gives the way to bring it back. */
export type StoreFault = (sandbox: Sandbox) => Promise<() => Promise<unknown>>;

function freeze(pids: number[]): () => Promise<void> {
  const signal = (name: NodeJS.Signals) => {
    for (const pid of pids) {
      try {
        process.kill(pid, name);
      } catch (error) {
        // A backend may have ended since it was listed.
        if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
      }
    }
  };
  signal('SIGSTOP');
  return async () => signal('SIGCONT');
}

export const killRedis: StoreFault = async ({ redis }) => {
  await redis!.crash();
  return () => redis!.start();
};

export const crashPostgres: StoreFault = async ({ postgres }) => {
  await postgres!.crash();
  return () => postgres!.start();
};

export const freezeRedis: StoreFault = async ({ redis }) => freeze([redis!.pid]);

/** Each backend has a process group of its own, so they are listed, once no new one can start. */
export const freezePostgres: StoreFault = async ({ postgres }) => {
  const client = new pg.Client(postgres!.url);
  await client.connect();
  const thawServer = freeze([postgres!.pid]);
  const { rows } = await client.query('SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()');
  const thawBackends = freeze(rows.map(({ pid }) => pid));
  await client.end();
  return () => Promise.all([thawBackends(), thawServer()]);
};

/** Does `work` while a store is away. */
export async function during<T>(fault: StoreFault, sandbox: Sandbox, work: () => Promise<T>): Promise<T> {
  const restore = await fault(sandbox);
  try {
    return await work();
  } finally {
    await restore();
  }
}
