// The only way in to the SDK, which is loaded with this file, when a server is configured.
import {
  Client,
  type Tool,
  UnsupportedProtocolVersionError,
  type VersionNegotiationOptions,
} from '@modelcontextprotocol/client';
import { z } from 'zod';
import { type McpServerConfig, VERSION } from '#config';
import { isObject } from '#core';
import type { Outbound } from '#outbound';
import type { Arguments } from '#runs';
import type { ToolContext } from '../tool.types.js';
import { ChildTransport } from './child-transport.js';
import { type CallResult, callResultSchema } from './content.js';
import { explainFailure, statusOf } from './explain-failure.js';
import type { McpFailure } from './failure.js';
import { HttpTransport } from './http-transport.js';
import { untilComplete } from './input-required.js';
import { CONNECT_SECONDS, MAX_PAGES } from './limits.js';
import { SseTransport } from './sse-transport.js';

// The SDK would give up after a minute. A call's time is kept by whoever gives it its signal.
const NO_TIMEOUT = 2 ** 31 - 1;
/** How long a child may ignore the question of which revision it speaks, before it is offered the handshake. */
const CHILD_PROBE_MS = 2000;
const MODERN_REVISION = '2026-07-28';

// The SDK's own schema refuses the whole list for one odd tool.
const pageSchema = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

type Transport = ChildTransport | HttpTransport | SseTransport;

export interface ConnectionEvents {
  onClose(reason: string): void;
  /** The list of tools has changed, or the server may be gone. */
  onDoubt(): void;
  onStderr(line: string): void;
  onError(error: Error): void;
}

/** One connection to an MCP server, of any revision. It throws only `McpFailure`. */
export class Connection {
  private transport?: Transport;
  private opening?: Promise<Client>;
  private isClosed = false;
  private isListening = false;
  private callsInFlight = 0;
  private listed: unknown[] = [];

  constructor(
    private readonly config: McpServerConfig,
    private readonly outbound: Outbound,
    private readonly events: ConnectionEvents,
  ) {}

  /** Every page of the server's tools, after connecting if this is the first time. Undefined if it is too busy. */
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

  /** Sends the call once, unless the server asks for it again. If `signal` aborts, the server is told to stop. */
  async call(name: string, args: Arguments, context: ToolContext): Promise<CallResult> {
    const _meta = {
      'agentcore/idempotency-key': context.idempotencyKey,
      'agentcore/user-id': context.userId,
      'agentcore/run-id': context.runId,
      'agentcore/session-id': context.sessionId,
      'agentcore/agent': context.agent,
      'agentcore/end-user': context.endUser?.id,
      'agentcore/tenant': context.tenant,
    };
    this.callsInFlight += 1;
    try {
      const client = await (this.opening ??= this.open());
      const params = { name, arguments: args, _meta };
      const options = { signal: context.signal, timeout: NO_TIMEOUT };
      if (client.getProtocolEra() !== 'modern')
        return await client.request({ method: 'tools/call', params }, callResultSchema, options);
      // The SDK copies into headers the arguments that the schema marks. Given the schema, it never sends twice.
      const { inputSchema } = Object(this.listed.find((tool) => isObject(tool) && tool.name === name)) as Tool;
      const send = (requestState?: string): Promise<unknown> =>
        client.callTool(
          { ...params, ...(requestState !== undefined && { requestState }) },
          { ...options, toolDefinition: { name, inputSchema }, allowInputRequired: true },
        );
      return callResultSchema.parse(await untilComplete(send, context.signal));
    } catch (error) {
      throw this.explain(error);
    } finally {
      this.callsInFlight -= 1;
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.transport?.close();
  }

  /** Asks the server which revision it speaks. One that the question upsets gets a second try, without it. */
  private async open(): Promise<Client> {
    const { config } = this;
    if (config.type === 'sse') return this.connect(new SseTransport(config, this.outbound), { mode: 'legacy' });
    const probe = 'url' in config ? {} : { timeoutMs: CHILD_PROBE_MS };
    try {
      return await this.connect(this.newTransport(), { mode: 'auto', probe });
    } catch (error) {
      await this.transport?.close();
      if (this.isClosed) throw error;
      // It started too slowly to answer the question, and then refused the handshake.
      if (error instanceof UnsupportedProtocolVersionError)
        return this.connect(this.newTransport(), { mode: { pin: MODERN_REVISION } });
      // Several clients leave out the type of such a server.
      const mayBeSse = 'url' in config && !config.type && /\/sse\/?$/.test(new URL(config.url).pathname);
      if (mayBeSse && [404, 405].includes(statusOf(error) ?? 0))
        return this.connect(new SseTransport(config, this.outbound), { mode: 'legacy' });
      // Some older servers exit, or answer 500, if the handshake does not come first.
      if (this.explain(error).kind === 'refused') throw error;
      return this.connect(this.newTransport(), { mode: 'legacy' });
    }
  }

  private newTransport(): Transport {
    return 'url' in this.config
      ? new HttpTransport(this.config, this.outbound, () => this.events.onDoubt())
      : new ChildTransport(this.config, this.outbound.proxies, (line) => this.events.onStderr(line));
  }

  private async connect(transport: Transport, versionNegotiation: VersionNegotiationOptions): Promise<Client> {
    // To fulfil a server's request for input, the SDK would send the call again.
    const options = { versionNegotiation, inputRequired: { autoFulfill: false } };
    const client = new Client({ name: 'agentcore', version: VERSION }, options);
    client.setNotificationHandler('notifications/tools/list_changed', () => this.events.onDoubt());
    client.onerror = (error) => this.events.onError(error);
    this.transport = transport;
    await client.connect(transport);
    client.onclose = () => this.events.onClose(this.endedBecause() ?? 'the connection was closed');
    return client;
  }

  /** A modern server announces changes only to a client that has subscribed. A lost subscription is renewed here. */
  private listenForChanges(client: Client): void {
    const announces = client.getProtocolEra() === 'modern' && client.getServerCapabilities()?.tools?.listChanged;
    if (!announces || this.isListening) return;
    this.isListening = true;
    void client
      .listen({ toolsListChanged: true })
      .then(({ closed }) => closed)
      .catch((error: Error) => this.events.onError(error))
      .finally(() => (this.isListening = false));
  }

  private async readPages(): Promise<unknown[]> {
    const client = await (this.opening ??= this.open());
    if (!client.getServerCapabilities()?.tools) return [];
    this.listenForChanges(client);
    const pages: unknown[][] = [];
    let cursor: string | undefined;
    do {
      if (pages.length === MAX_PAGES) throw new Error(`its list of tools goes on beyond ${MAX_PAGES} pages`);
      const page = await client.request({ method: 'tools/list', params: { cursor } }, pageSchema);
      pages.push(page.tools);
      cursor = page.nextCursor ?? undefined;
    } while (cursor);
    this.listed = pages.flat();
    return this.listed;
  }

  private endedBecause(): string | undefined {
    return this.transport instanceof HttpTransport ? undefined : this.transport?.endedBecause;
  }

  private explain(error: unknown): McpFailure {
    return explainFailure(error, this.endedBecause());
  }
}
