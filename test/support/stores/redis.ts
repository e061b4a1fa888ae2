import { randomBytes } from 'node:crypto';
import type { Child } from '../child.js';
import { freePort } from '../loopback.server.js';
import { StoreFolder, storeProgram } from './store-folder.js';

/** A throwaway Redis or Valkey. It keeps its port from one `start` to the next, and none of its data. */
export class Redis {
  private readonly folder = new StoreFolder();
  private readonly password = randomBytes(12).toString('hex');
  private port?: number;
  private server?: Child;

  constructor(private readonly flags: string[] = []) {}

  get pid(): number {
    return this.server!.pid;
  }

  get url(): string {
    return `redis://:${this.password}@127.0.0.1:${this.port}`;
  }

  async start(): Promise<this> {
    this.port ??= await freePort();
    const flags = ['--bind', '127.0.0.1', '--port', String(this.port), '--requirepass', this.password, '--save', ''];
    const server = (this.server = this.folder.spawn(storeProgram('redis-server', 'valkey-server'), [
      ...flags,
      ...this.flags,
    ]));
    await server.until('Redis to be ready', () => server.output.includes('Ready to accept connections'));
    return this;
  }

  async stop(): Promise<void> {
    await this.server?.stop();
  }

  async crash(): Promise<void> {
    await this.server?.stop('SIGKILL');
  }

  async remove(): Promise<void> {
    await this.crash();
    this.folder.remove();
  }
}
