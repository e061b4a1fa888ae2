import { join, resolve } from 'node:path';
import type { Child } from '../child.js';
import { freePort } from '../loopback.server.js';
import { StoreFolder } from './store-folder.js';

/** The folder that has `pgbouncer`. Unset, its tests are skipped. */
export const POOLER_BIN = process.env.POOLER_BIN ? resolve(process.env.POOLER_BIN) : undefined;

/** A throwaway PgBouncer before one database. */
export class PgBouncer {
  url = '';
  private readonly folder = new StoreFolder();
  private server?: Child;

  async start(databaseUrl: string, mode: 'transaction' | 'statement'): Promise<this> {
    const url = new URL(databaseUrl);
    const port = await freePort();
    const settings = [
      '[databases]',
      `* = host=${url.hostname} port=${url.port}`,
      '[pgbouncer]',
      'listen_addr = 127.0.0.1',
      `listen_port = ${port}`,
      'unix_socket_dir =',
      'auth_type = scram-sha-256',
      `auth_file = ${this.folder.write('users', `"${url.username}" "${url.password}"\n`)}`,
      `pool_mode = ${mode}`,
      // Whatever a client leaves in a session is lost every time, and not only when it gets another backend.
      'server_reset_query_always = 1',
    ];
    const file = this.folder.write('pgbouncer.ini', settings.join('\n'));
    const server = (this.server = this.folder.spawn(join(POOLER_BIN!, 'pgbouncer'), [file]));
    await server.until('PgBouncer to be ready', () => server.output.includes('process up'));
    url.port = String(port);
    this.url = url.href;
    return this;
  }

  async remove(): Promise<void> {
    await this.server?.stop('SIGKILL');
    this.folder.remove();
  }
}
