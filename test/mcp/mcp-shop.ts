import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Child } from '../support/child.js';
import type { Json } from '../support/json.js';
import { freePort } from '../support/loopback.server.js';
import { until } from '../support/until.js';

const SERVER = fileURLToPath(new URL('./shop-server.js', import.meta.url));

export const SHOP_KEY = 'shop-key-0123456789';

/** The test's side of shop-server.js: its entry in the config file, its switches, and what it has noted. */
export class McpShop {
  private readonly folder = mkdtempSync(join(tmpdir(), 'agentcore-mcp-'));
  private port?: number;
  private http?: Child;

  readonly transport: 'stdio' | 'http';

  constructor(readonly kind: 'stdio' | 'http' | 'sse' | 'modern stdio' | 'modern http') {
    this.transport = kind.endsWith('stdio') ? 'stdio' : 'http';
    this.forget();
  }

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  get entry(): Json {
    return this.transport === 'http'
      ? { url: `${this.url}/${this.kind === 'sse' ? 'sse' : 'mcp'}`, headers: { Authorization: `Bearer ${SHOP_KEY}` } }
      : { command: process.execPath, args: [SERVER, this.folder, this.kind], env: { SHOP_KEY, REGION: 'north' } };
  }

  /** The events that have this field. */
  events(field: string): Json[] {
    const lines = readFileSync(join(this.folder, 'events'), 'utf8').split('\n').slice(0, -1);
    return lines.map((line) => JSON.parse(line)).filter((event) => field in event);
  }

  noted(field: string, count = 1): Promise<unknown> {
    return until(`the shop to note "${field}"`, () => this.events(field).length >= count);
  }

  forget(): void {
    this.set('events', true);
  }

  /** `busy` holds its calls, `held` holds its start, and `down` fails its start. */
  set(name: 'busy' | 'held' | 'down' | 'events', isOn: boolean): void {
    if (isOn) writeFileSync(join(this.folder, name), '');
    else rmSync(join(this.folder, name), { force: true });
  }

  async bringUp(): Promise<void> {
    this.set('down', false);
    if (this.transport === 'stdio' || this.http) return;
    const http = (this.http = new Child(process.execPath, [
      SERVER,
      this.folder,
      this.kind,
      `${(this.port ??= await freePort())}`,
    ]));
    await http.until('the shop to listen', () => http.stdout);
  }

  /** Kills the process that took the latest call, and keeps it from coming back. */
  async takeDown(): Promise<void> {
    this.set('down', true);
    if (this.transport === 'stdio') process.kill(this.events('called').at(-1).pid, 'SIGKILL');
    await this.http?.stop('SIGKILL');
    this.http = undefined;
  }

  async remove(): Promise<void> {
    await this.http?.stop('SIGKILL');
    rmSync(this.folder, { recursive: true, force: true });
  }
}

export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // In a container an orphan may never be reaped, and still takes signals after its end.
    return !existsSync('/proc/self') || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
