import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import type { McpCommandConfig } from '#config';
import { type Proxies, proxyVariables } from '#outbound';
import { MAX_MESSAGE_BYTES, TOO_LARGE } from './limits.js';

const GRACE_MS = 1000;

// Its stdin closes however this process dies, SIGKILL included, where no handler of ours would run.
const WATCHDOG = 'read -r _; kill -s TERM -- "-$0" && sleep 2 && kill -s KILL -- "-$0"';

/**
 * MCP over a child's stdio. The SDK's own transport signals only the child, which is often just a launcher such as
 * npx, leaves it running if we are killed, and shares our Ctrl-C with it while its calls should still finish.
 * Here the child has a process group of its own, and a watchdog ends the whole group.
 */
export class ChildTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why the child is gone, or going. */
  endedBecause?: string;

  private readonly buffer = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_BYTES });
  private child?: ChildProcessWithoutNullStreams;
  private closed?: Promise<unknown>;
  private endGroup?: () => void;

  constructor(
    private readonly config: McpCommandConfig,
    private readonly proxies: Proxies,
    private readonly onStderr: (line: string) => void,
  ) {}

  // The SDK knows stdio by these two, and only there takes silence after its probe for an older server.
  get pid(): number | undefined {
    return this.child?.pid;
  }

  get stderr(): Readable | undefined {
    return this.child?.stderr;
  }

  async start(): Promise<void> {
    const { command, args, cwd, env } = this.config;
    const { PATH, HOME } = process.env;
    const variables = { PATH, HOME, ...proxyVariables(this.proxies), ...env };
    const child = (this.child = spawn(command, args, { cwd, env: variables, detached: true }));
    this.closed = new Promise((resolve) => child.on('close', resolve)).then(() => this.onclose?.());
    if (child.pid) this.watch(child);
    await once(child, 'spawn');
  }

  send(message: JSONRPCMessage): Promise<void> {
    // A write to a child that has died is reported by its exit.
    this.child?.stdin.write(serializeMessage(message));
    return Promise.resolve();
  }

  async close(): Promise<void> {
    this.child?.stdin?.end();
    const timer = setTimeout(() => this.endGroup?.(), GRACE_MS);
    await this.closed;
    clearTimeout(timer);
  }

  private watch(child: ChildProcessWithoutNullStreams): void {
    const report = (error: Error): void => this.onerror?.(error);
    const watchdog = spawn('/bin/sh', ['-c', WATCHDOG, String(child.pid)], {
      env: { PATH: process.env.PATH },
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    watchdog.on('error', report).unref();
    this.endGroup = () => watchdog.stdin.destroy();

    child.stdin.on('error', report);
    child.stdout.on('data', (chunk: Buffer) => this.read(chunk));
    createInterface({ input: child.stderr }).on('line', this.onStderr);
    child.on('exit', (code, signal) => {
      this.endedBecause ??= `its process ended with ${signal ?? `status ${code}`}`;
      this.endGroup?.();
      // Something that it started may hold the pipes open.
      setTimeout(() => [child.stdout, child.stderr].forEach((pipe) => pipe.destroy()), GRACE_MS).unref();
    });
  }

  private read(chunk: Buffer): void {
    try {
      this.buffer.append(chunk);
    } catch {
      this.endedBecause ??= TOO_LARGE;
      return void this.close();
    }
    for (;;) {
      try {
        const message = this.buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // The parser's message would quote part of the line, and part of a secret can't be redacted.
        this.onerror?.(new Error('A line on its stdout is not an MCP message.'));
      }
    }
  }
}
