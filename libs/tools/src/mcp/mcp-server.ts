import { setTimeout as sleep } from 'node:timers/promises';
import type { Config, McpServerConfig } from '#config';
import { backoff, messageOf, shorten } from '#core';
import type { Outbound } from '#outbound';
import type { Arguments } from '#runs';
import type { Log } from '#telemetry';
import type { ToolContext } from '../tool.types.js';
import type { Connection } from './connection.js';
import type { CallResult } from './content.js';
import { McpFailure } from './failure.js';

const START_WAIT_MS = 3000;
/** How long a run or a call waits for a server that is down to come back. */
const NEED_WAIT_MS = 5000;
const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 30_000;
/** Not every server announces a change of its tools, and over HTTP nothing announces its death. */
const CHECK_EVERY_MS = 60_000;
const DOUBT_DELAY_MS = 200;
const STDERR_LINE_TOKENS = 700;

const within = (ms: number, work: Promise<void>): Promise<void> =>
  Promise.race([work, sleep(ms, undefined, { ref: false })]);

/** Keeps one configured server connected, and reports its list of tools each time that it is read. */
export class McpServer {
  private connection?: Connection;
  /** Set while `connection` is past its handshake. */
  private upSince?: number;
  private failures = 0;
  private firstCheck?: Promise<void>;
  private checking?: Promise<void>;
  private isInDoubt = false;
  private timer?: NodeJS.Timeout;
  private isStopped = false;
  private readonly closing = new Set<Promise<void>>();

  constructor(
    private readonly declared: McpServerConfig,
    private readonly config: Config,
    private readonly outbound: Outbound,
    private readonly log: Log,
    private readonly onList: (tools: unknown[]) => void,
  ) {}

  start(): Promise<void> {
    return within(START_WAIT_MS, (this.firstCheck = this.check()));
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    clearTimeout(this.timer);
    this.disconnect();
    await Promise.all(this.closing);
  }

  /** Gives a server that is down its chance: the whole of its first start, or else a short try right now. */
  async awaitConnection(): Promise<void> {
    await this.firstCheck;
    if (this.upSince === undefined) await within(NEED_WAIT_MS, this.check());
  }

  /** Sends the call at most once, whatever becomes of the connection. */
  async call(tool: string, args: Arguments, context: ToolContext): Promise<CallResult> {
    await this.awaitConnection();
    if (!this.connection || this.upSince === undefined) throw new McpFailure('refused', 'it is not connected');
    try {
      return await this.connection.call(tool, args, context);
    } catch (error) {
      // If the server has forgotten this connection, the model's next call should find a new one.
      if ((error as McpFailure).kind === 'refused') await within(NEED_WAIT_MS, this.check());
      throw error;
    }
  }

  private check(): Promise<void> {
    return (this.checking ??= this.connectAndList().finally(() => (this.checking = undefined)));
  }

  private async connectAndList(): Promise<void> {
    clearTimeout(this.timer);
    this.isInDoubt = false;
    const { Connection } = await import('./connection.js');
    if (this.isStopped) return;
    const connection: Connection = (this.connection ??= new Connection(this.declared, this.outbound, {
      // While it is being checked, the check's own failure says more.
      onClose: (reason) => setImmediate(() => this.lose(connection, reason)),
      onDoubt: () => connection === this.connection && this.doubt(),
      onError: (error) => this.log.debug('An MCP connection reported an error', { error }),
      onStderr: (line) =>
        this.log.info('An MCP server wrote to stderr', {
          line: shorten(this.config.withoutSecrets(line), STDERR_LINE_TOKENS),
        }),
    }));
    try {
      const tools = await connection.listTools();
      if (connection !== this.connection) return;
      if (tools) this.onList(tools);
      if (this.upSince === undefined) this.log.info('An MCP server is connected', { tools: tools?.length });
      this.upSince ??= Date.now();
      this.checkIn(this.isInDoubt ? DOUBT_DELAY_MS : CHECK_EVERY_MS);
    } catch (error) {
      this.lose(connection, messageOf(error));
    }
  }

  private doubt(): void {
    if (!this.isInDoubt && !this.checking) this.checkIn(DOUBT_DELAY_MS);
    this.isInDoubt = true;
  }

  private lose(connection: Connection, reason: string): void {
    if (connection !== this.connection) return;
    // One that dies soon after each start is still failing.
    if (Date.now() - (this.upSince ?? Infinity) > LAST_RETRY_MS) this.failures = 0;
    const retry_ms = Math.round(backoff(++this.failures, FIRST_RETRY_MS, LAST_RETRY_MS));
    this.log.warn('An MCP server is down', { reason, retry_ms });
    this.disconnect();
    this.checkIn(retry_ms);
  }

  private disconnect(): void {
    const { connection } = this;
    this.connection = this.upSince = undefined;
    if (!connection) return;
    const closed: Promise<void> = connection.close().finally(() => this.closing.delete(closed));
    this.closing.add(closed);
  }

  private checkIn(ms: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.check(), ms).unref();
  }
}
