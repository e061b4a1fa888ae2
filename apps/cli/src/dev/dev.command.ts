import cluster, { type Worker } from 'node:cluster';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { loadSettings } from '#config';
import { openDatabase } from '#database';
import { FileWatcher } from './file-watcher.js';
import type { DevMessage } from './server.js';

/**
 * Each edit starts a whole new server beside the old one, on the same port and database. Only once it is ready is the
 * old one stopped, which hands its runs on. So a broken edit changes nothing, and a good one closes no port.
 */
class DevServers {
  private readonly watcher = new FileWatcher(() => this.reload());
  private readonly alive = new Set<Worker>();
  private serving?: Worker;
  private lastInLine = Promise.resolve();
  private isReloadWaiting = false;
  private isStopping = false;

  /** `DATA_DIR` stays as it was at the start, since this process holds the database in it. */
  constructor(private readonly dataDir: string) {}

  reload(): void {
    if (this.isReloadWaiting) return;
    this.isReloadWaiting = true;
    this.lastInLine = this.lastInLine.then(() => this.replace());
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    this.watcher.close();
    await Promise.all([...this.alive].map((server) => stopServer(server)));
  }

  private async replace(): Promise<void> {
    this.isReloadWaiting = false;
    if (this.isStopping) return;
    const startedAt = performance.now();
    const previous = this.serving;
    const server = await this.startServer(!previous);
    if (this.isStopping) return;
    if (!server)
      return console.error(`${previous ? 'The last good server goes on' : 'Nothing is running'}. Waiting for an edit.`);
    this.serving = server;
    if (!previous) return;
    void stopServer(previous);
    console.error(`Reloaded in ${((performance.now() - startedAt) / 1000).toFixed(1)} s.`);
  }

  /** Gives nothing if it fails to start, which it has then explained. */
  private startServer(isFirst: boolean): Promise<Worker | undefined> {
    cluster.setupPrimary({
      exec: fileURLToPath(new URL('server.js', import.meta.url)),
      args: isFirst ? ['first'] : [],
    });
    const server = cluster.fork({ DATA_DIR: this.dataDir });
    this.alive.add(server);
    return new Promise((resolve) => {
      server.on('message', ({ files, isReady }: DevMessage) => {
        if (!this.isStopping) this.watcher.add(files);
        if (!isReady) return;
        this.watcher.watchesNewFiles = false;
        resolve(server);
      });
      server.on('exit', () => {
        this.alive.delete(server);
        if (server === this.serving) {
          this.serving = undefined;
          if (!this.isStopping) console.error('The server has ended. Waiting for an edit.');
        } else if (server.process.exitCode !== 0) {
          // The cure may be a file that does not exist yet.
          this.watcher.watchesNewFiles = true;
        }
        resolve(undefined);
      });
    });
  }
}

async function stopServer(server: Worker): Promise<void> {
  if (server.process.kill('SIGTERM')) await once(server, 'exit');
}

export async function dev(): Promise<void> {
  const { env } = loadSettings();
  const database = env.DATABASE_URL ? undefined : await openDatabase({ env });
  const servers = new DevServers(env.DATA_DIR);
  const stopped = new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));
  servers.reload();
  await stopped;
  await servers.stop();
  await database?.close();
}
