import { randomBytes } from 'node:crypto';
import pg from 'pg';
import type { Child } from '../child.js';
import type { Json } from '../json.js';
import { freePort } from '../loopback.server.js';
import { StoreFolder, storeProgram } from './store-folder.js';

/** A throwaway PostgreSQL. It keeps its port and data from one `start` to the next. */
export class Postgres {
  private readonly folder = new StoreFolder();
  private readonly password = randomBytes(12).toString('hex');
  private port?: number;
  private server?: Child;

  /** Without fsync, commits still survive a crash of the server. A benchmark should turn it on. */
  constructor(private readonly settings: Record<string, string> = { fsync: 'off' }) {}

  get pid(): number {
    return this.server!.pid;
  }

  get url(): string {
    return `postgres://postgres:${this.password}@127.0.0.1:${this.port}/postgres`;
  }

  async start(): Promise<this> {
    if (!this.server) await this.initialise();
    this.port ??= await freePort();
    const settings = {
      listen_addresses: '127.0.0.1',
      unix_socket_directories: '',
      max_connections: 300,
      port: this.port,
      ...this.settings,
    };
    const flags = Object.entries(settings).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
    const server = (this.server = this.folder.spawn(storeProgram('postgres'), ['-D', 'data', ...flags]));
    await server.until('PostgreSQL to be ready', () => server.output.includes('ready to accept connections'));
    return this;
  }

  /** A fast shutdown: clients are cut off, and the data is checkpointed. */
  async stop(): Promise<void> {
    await this.server?.stop('SIGINT');
  }

  /** Every process quits at once, so the next start recovers from the log. */
  async crash(): Promise<void> {
    await this.server?.stop('SIGQUIT');
  }

  async remove(): Promise<void> {
    await this.crash();
    this.folder.remove();
  }

  private async initialise(): Promise<void> {
    this.folder.write('password', this.password);
    const flags = '-D data -U postgres --pwfile=password -A scram-sha-256 -E UTF8 --no-locale --no-sync'.split(' ');
    const initdb = this.folder.spawn(storeProgram('initdb'), flags);
    if ((await initdb.exited()).code !== 0) throw new Error(`initdb failed:\n${initdb.output}`);
  }
}

/** One statement, on a connection of its own. */
export async function query(url: string, sql: string, params: unknown[] = []): Promise<Json[]> {
  // A server that dies fails the statement too, which is where the caller hears of it.
  const client = new pg.Client(url).on('error', () => undefined);
  await client.connect();
  try {
    return (await client.query(sql, params)).rows;
  } finally {
    await client.end();
  }
}

/** Makes an empty database on the server at `url`, and gives its URL. */
export async function createDatabase(url: string): Promise<string> {
  const name = `test_${randomBytes(6).toString('hex')}`;
  await query(url, `CREATE DATABASE ${name}`);
  return new URL(`/${name}`, url).href;
}
