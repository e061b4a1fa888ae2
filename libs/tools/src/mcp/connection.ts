// The only way in to the SDK, which is loaded with this file, when a server is configured.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ErrorCode, McpError, ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { type McpServerConfig, VERSION } from '#config';
import { messageOf } from '#errors';
import type { Arguments } from '#runs';
import { describeFetchFailure } from '../fetch-text.js';
import type { ToolContext } from '../tool.types.js';
import { ChildTransport } from './child-transport.js';
import { type CallResult, callResultSchema } from './content.js';
import { McpFailure } from './failure.js';
import { HttpTransport } from './http-transport.js';
import { CONNECT_SECONDS, MAX_PAGES } from './limits.js';

// The SDK would give up after a minute. A call's time is kept by whoever gives it its signal.
const NO_TIMEOUT = 2 ** 31 - 1;
const NEVER_SENT = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];

// The SDK's own schema refuses the whole list for one odd tool.
const pageSchema = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

export interface ConnectionEvents {
  onClose(reason: string): void;
  /** The list of tools has changed, or the server may be gone. */
  onDoubt(): void;
  onStderr(line: string): void;
  onError(error: Error): void;
}

/** One connection to an MCP server, from its handshake to its end. It throws only `McpFailure`. */
export class Connection {
  private readonly client = new Client({ name: 'agentcore', version: VERSION });
  private readonly transport: ChildTransport | HttpTransport;
  private opening?: Promise<void>;
  private closedBecause?: string;
  private callsInFlight = 0;

  constructor(config: McpServerConfig, events: ConnectionEvents) {
    this.transport =
      'url' in config
        ? new HttpTransport(config, () => events.onDoubt())
        : new ChildTransport(config, (line) => events.onStderr(line));
    this.client.setNotificationHandler(ToolListChangedNotificationSchema, () => events.onDoubt());
    this.client.onerror = (error) => events.onError(error);
    this.client.onclose = () => {
      const known = this.transport instanceof ChildTransport ? this.transport.endedBecause : undefined;
      events.onClose((this.closedBecause ??= known ?? 'the connection was closed'));
    };
  }

  /** Every page of the server's tools, after the handshake if this is the first time. Undefined if it is too busy. */
  async listTools(): Promise<unknown[] | undefined> {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<undefined>((resolve) => (timer = setTimeout(resolve, CONNECT_SECONDS * 1000, undefined)));
    try {
      const tools = await Promise.race([this.readPages(), late]);
      // A server that does one thing at a time is silent during a long call.
      if (tools || this.callsInFlight) return tools;
      throw new Error(`it gave no answer in ${CONNECT_SECONDS} s`);
    } catch (error) {
      throw this.explain(error);
    } finally {
      clearTimeout(timer);
    }
  }

  /** Sends the call once. If `signal` aborts, the server is told to stop. */
  async call(name: string, args: Arguments, context: ToolContext): Promise<CallResult> {
    const _meta = {
      'agentcore/idempotency-key': context.idempotencyKey,
      'agentcore/user-id': context.userId,
      'agentcore/run-id': context.runId,
    };
    this.callsInFlight += 1;
    try {
      const request = { method: 'tools/call', params: { name, arguments: args, _meta } };
      return await this.client.request(request, callResultSchema, { signal: context.signal, timeout: NO_TIMEOUT });
    } catch (error) {
      throw this.explain(error);
    } finally {
      this.callsInFlight -= 1;
    }
  }

  close(): Promise<void> {
    return this.client.close();
  }

  private async readPages(): Promise<unknown[]> {
    await (this.opening ??= this.client.connect(this.transport));
    if (!this.client.getServerCapabilities()?.tools) return [];
    const pages: unknown[][] = [];
    let cursor: string | undefined;
    do {
      if (pages.length === MAX_PAGES) throw new Error(`its list of tools goes on beyond ${MAX_PAGES} pages`);
      const page = await this.client.request({ method: 'tools/list', params: { cursor } }, pageSchema);
      pages.push(page.tools);
      cursor = page.nextCursor ?? undefined;
    } while (cursor);
    return pages.flat();
  }

  private explain(error: unknown): McpFailure {
    if (error instanceof McpError) {
      if (error.data instanceof Error) return new McpFailure('lost', error.data.message);
      const isOurs = this.closedBecause && error.code === Number(ErrorCode.ConnectionClosed);
      if (!isOurs) return new McpFailure('answered', error.message);
    }
    if (error instanceof StreamableHTTPError) {
      const status = error.code ?? 0;
      if (status < 300) return new McpFailure('lost', 'its answer is not MCP');
      return new McpFailure(status >= 400 && status < 500 ? 'refused' : 'lost', `it answered ${status}`);
    }
    if (error instanceof SyntaxError || error instanceof z.core.$ZodError)
      return new McpFailure('lost', 'its answer is not MCP');
    const { cause, syscall } = error as { cause?: { code?: string }; syscall?: string };
    if (cause)
      return new McpFailure(NEVER_SENT.includes(cause.code ?? '') ? 'refused' : 'lost', describeFetchFailure(error));
    return new McpFailure('lost', (syscall ? undefined : this.closedBecause) ?? messageOf(error));
  }
}
