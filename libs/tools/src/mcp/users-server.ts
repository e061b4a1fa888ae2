import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Holder } from '#auth';
import type { Config, McpUrlConfig } from '#config';
import type { Outbound } from '#outbound';
import type { Arguments } from '#runs';
import type { Log } from '#telemetry';
import type { ConnectedCalls } from '../connected-calls.js';
import { CredentialOutage, SignInNeeded, ToolFailure } from '../tool-failure.js';
import type { ToolContext, ToolDefinition } from '../tool.types.js';
import type { Connection } from './connection.js';
import type { CallResult } from './content.js';
import { McpFailure } from './failure.js';
import { McpTools } from './mcp-tools.js';
import { prefixOf } from './tool-names.js';

const LIST_KEPT_MS = 60_000;
const MOST_LISTS = 500;

const ignore = (): void => undefined;

/** An MCP server with a `connection`. No socket is kept, since there would be one for each user. */
export class UsersServer {
  readonly signInName: string;
  /** By a token's hash. */
  private readonly lists = new LRUCache<string, string>({ max: MOST_LISTS, ttl: LIST_KEPT_MS });
  /** By the list, which most users share. */
  private readonly toolSets = new LRUCache<string, McpTools>({ max: 20 });

  constructor(
    readonly name: string,
    private readonly declared: McpUrlConfig & { connection: string },
    private readonly services: { calls: ConnectedCalls; config: Config; outbound: Outbound; log: Log },
    private readonly isTaken: (name: string) => boolean,
  ) {
    this.signInName = `${prefixOf(name)}sign_in`;
  }

  owns(name: string): boolean {
    return name.startsWith(prefixOf(this.name));
  }

  /** As some user has been offered it lately. */
  findKnown(name: string): ToolDefinition | undefined {
    return [...this.toolSets.values()].flatMap(({ tools }) => tools).find((tool) => tool.name === name);
  }

  /** `signIn` stands for them until this user has signed in, and tells how that went afterwards. */
  async toolsFor(
    user: Holder & { signal: AbortSignal },
    wanted: string[],
  ): Promise<{ tools?: ToolDefinition[]; signIn: ToolDefinition }> {
    const { calls, log } = this.services;
    const { connection } = this.declared;
    try {
      const list = await calls.use(connection, user, (token, hide) => this.list(token, hide));
      const signedIn = this.signIn(() =>
        Promise.resolve(`The user is signed in, and the tools of ${this.name} are offered now.`),
      );
      return { tools: this.toolsIn(list).tools, signIn: signedIn };
    } catch (error) {
      user.signal.throwIfAborted();
      // The run asks again, and is not left with stand-ins for a server that is up.
      if (error instanceof CredentialOutage) throw error.cause;
      const signIn = this.signIn(() => Promise.reject(error as Error));
      if (error instanceof SignInNeeded || !(await calls.isConnected(connection, user))) return { signIn };
      log.warn("An MCP server did not list a user's tools", { error });
      return { tools: wanted.map((name) => this.toolsIn('[]').standIn(name)), signIn };
    }
  }

  /** Stands for a tool that can't be listed yet. The real one's rules are checked again when the call starts. */
  untilSignIn(name: string, signIn: ToolDefinition): ToolDefinition {
    const { tools, approval } = this.declared;
    const parameters = { type: 'object', additionalProperties: true };
    return {
      ...signIn,
      name,
      parameters,
      approval: tools[name.slice(prefixOf(this.name).length)]?.approval ?? approval,
    };
  }

  private signIn(run: ToolDefinition['run']): ToolDefinition {
    return {
      name: this.signInName,
      description: `Ask the user to sign in to ${this.name}. Its tools are offered once they have.`,
      parameters: { type: 'object', properties: {} },
      idempotent: true,
      findProblem: () => undefined,
      run,
    };
  }

  private async list(token: string, hide: (text: string) => string): Promise<string> {
    const key = createHash('sha256').update(token).digest('hex');
    const known = this.lists.get(key);
    if (known) return known;
    const listed = await this.connected(token, (_, tools) => Promise.resolve(tools)).catch(
      ({ message, status }: McpFailure) => {
        throw new ToolFailure('none', `its server, ${this.name}, is unavailable: ${message}.`, { status });
      },
    );
    const list = hide(JSON.stringify(listed));
    this.lists.set(key, list);
    return list;
  }

  private toolsIn(list: string): McpTools {
    const known = this.toolSets.get(list);
    if (known) return known;
    const { config, log } = this.services;
    const registry = { isTaken: (name: string) => name === this.signInName || this.isTaken(name), onChange: ignore };
    const tools = new McpTools(this.name, this.declared, registry, config, log, (...call) => this.call(...call));
    tools.update(JSON.parse(list) as unknown[]);
    this.toolSets.set(list, tools);
    return tools;
  }

  private call(tool: string, args: Arguments, context: ToolContext): Promise<CallResult> {
    return this.connected(context.accessToken!, (connection) => connection.call(tool, args, context));
  }

  private async connected<Result>(
    token: string,
    work: (connection: Connection, tools: unknown[]) => Promise<Result>,
  ): Promise<Result> {
    const { Connection } = await import('./connection.js');
    const others = Object.entries(this.declared.headers).filter(([name]) => name.toLowerCase() !== 'authorization');
    const headers = { ...Object.fromEntries(others), Authorization: `Bearer ${token}` };
    // Its errors are not logged, since they may quote the token.
    const events = { onClose: ignore, onDoubt: ignore, onError: ignore, onStderr: ignore };
    const connection = new Connection({ ...this.declared, headers }, this.services.outbound, events);
    try {
      // Whatever goes wrong up to here, no call has been sent.
      const tools = await connection.listTools().catch(({ message, status }: McpFailure) => {
        throw new McpFailure('refused', message, status);
      });
      return await work(connection, tools ?? []);
    } finally {
      void connection.close().catch(ignore);
    }
  }
}
