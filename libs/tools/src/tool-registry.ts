import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import type { Holder, Role } from '#auth';
import { Config, isListedIn } from '#config';
import { StartError, unlessAborted } from '#core';
import { Outbound } from '#outbound';
import { StopBudget } from '#platform';
import type { Arguments, StepPayloads } from '#runs';
import { Log } from '#telemetry';
import { BUILT_IN_TOOLS } from './builtin/names.js';
import { ConnectedCalls, withCredential } from './connected-calls.js';
import { checkedEdit } from './edited-call.js';
import { FixedTools } from './fixed-tools.js';
import { SharedServer } from './mcp/shared-server.js';
import { UsersServer } from './mcp/users-server.js';
import { checkBuiltInNames, checkPolicies, placeIn } from './start-checks.js';
import { findPolicyProblem, trustedTools, withPolicy } from './tool-policy.js';
import type { ToolDefinition } from './tool.types.js';
import { defineBroughtTool } from './waiting-tools.js';

const isListed = ({ wait, knowledge, handsOff }: ToolDefinition): boolean =>
  wait?.for !== 'agent' && !knowledge && !handsOff;

/** Every tool that this server has: those in code and in the config file, which are fixed, and MCP servers'. */
@Injectable()
export class ToolRegistry implements OnModuleInit, OnApplicationShutdown {
  private readonly governed = new WeakMap<ToolDefinition, ToolDefinition>();
  private readonly mcp: SharedServer[] = [];
  private readonly usersServers: UsersServer[] = [];
  private sorted: readonly ToolDefinition[] = [];
  private listed: readonly ToolDefinition[] = [];
  private byName = new Map<string, ToolDefinition>();
  private trusted = new Set<string>();

  constructor(
    private readonly fixed: FixedTools,
    private readonly config: Config,
    private readonly outbound: Outbound,
    private readonly stopBudget: StopBudget,
    private readonly calls: ConnectedCalls,
    private readonly log: Log,
  ) {}

  async onModuleInit(): Promise<void> {
    await this.fixed.define();
    this.addMcpServers();
    this.index();
    await Promise.all(this.mcp.map(({ server }) => server.start()));
    for (const { name, problem } of this.mcp) {
      if (problem) throw new StartError(`${placeIn(this.config, 'mcpServers', name)}: ${problem}.`);
    }
    checkPolicies(this.config, this.declared(), (name) => this.mayExist(name));
    checkBuiltInNames(this.config);
  }

  /** After the worker's runs have finished their calls. */
  async onApplicationShutdown(): Promise<void> {
    await Promise.all(this.mcp.map(({ server }) => server.stop()));
  }

  /** A tool that a session or an agent can list. The others come with an agent's `agents` and `knowledge`. */
  find(name: string): ToolDefinition | undefined {
    const tool = this.byName.get(name);
    return tool && isListed(tool) ? tool : undefined;
  }

  /** By name. The array, and each tool in it, is the same object for as long as it has not changed. */
  all(): readonly ToolDefinition[] {
    return this.listed;
  }

  /** Whether an account may have a tool in a plain session, where it writes the prompt and decides the calls itself. */
  isOpenTo(role: Role | undefined, { name, approver }: ToolDefinition): boolean {
    if (role === 'admin') return true;
    if (approver === 'staff' && role !== 'staff') return false;
    const { MEMBER_TOOLS } = this.config.env;
    return BUILT_IN_TOOLS.includes(name) || MEMBER_TOOLS.includes(name) || MEMBER_TOOLS.includes('*');
  }

  /** The tools whose calls a user may decide in an agent's session. */
  usersTools(): string[] {
    const ofUsersServers = Object.entries(this.config.file.tools).flatMap(([name, policy]) =>
      this.usersServerOf(name) ? { ...policy, name } : [],
    );
    return [...this.sorted, ...ofUsersServers].filter(({ approver }) => approver === 'user').map(({ name }) => name);
  }

  acceptEdit(asked: StepPayloads['needs_approval'], edited: Arguments): Arguments {
    const server = this.usersServerOf(asked.name);
    // This process may never have listed that user's tools. The run's worker checks the arguments too.
    const unlisted =
      server &&
      (server.findKnown(asked.name) ??
        defineBroughtTool({ name: asked.name, description: '', parameters: { type: 'object' } }));
    const tool = this.byName.get(asked.name) ?? unlisted;
    // A workflow's own approval has no schema. One that an older release stored has only its step's name.
    if (asked.of_workflow ?? (!tool && asked.step === asked.name)) return edited;
    return checkedEdit(tool, asked, edited);
  }

  /** Whether any source rule trusts the results of a tool of this name. */
  isTrustedSource(name: string): boolean {
    return this.trusted.has(name);
  }

  /** Whether an agent may list this: a tool, one that a server may turn out to have, or all of a server's. */
  mayBeListed(name: string): boolean {
    const { mcpServers, openapi } = this.config.file;
    const isWholeSource = Object.keys({ ...mcpServers, ...openapi }).some((source) => name === `${source}__*`);
    return (
      isWholeSource ||
      (!name.includes('*') && Boolean(this.find(name) ?? this.awaited(name) ?? this.usersServerOf(name)))
    );
  }

  /** The MCP server that a tool of this name would be from, if that server has not yet listed its tools. */
  awaitedServerOf(name: string): string | undefined {
    return this.awaited(name)?.name;
  }

  /**
   * The tools of these names, for a run. It waits for an MCP server that has not yet listed its tools, since the run
   * may be resuming a call of one, and gives stand-ins for those of a server that stays down. `called` are the
   * names of the calls that it has made.
   */
  async enabled(names: string[], user: Holder & { signal: AbortSignal }, called: string[]): Promise<ToolDefinition[]> {
    const { signal } = user;
    const awaited = this.mcp.filter((tools) => names.some((name) => this.awaited(name) === tools));
    if (awaited.length) await unlessAborted(Promise.all(awaited.map(({ server }) => server.awaitConnection())), signal);
    const standIns = awaited.length ? names.flatMap((name) => this.awaited(name)?.standIn(name) ?? []) : [];
    const own = await Promise.all(this.usersServers.map((server) => this.ofUser(server, names, user, called)));
    return [...this.sorted.filter(({ name }) => isListedIn(names, name)), ...standIns, ...own.flat()];
  }

  /** For a workflow, which knows no list of tools: its call of one that needs a sign-in is what asks for that. */
  async oneFor(name: string, user: Holder & { signal: AbortSignal }): Promise<ToolDefinition | undefined> {
    const found = await this.enabled([name], user, []);
    const server = this.usersServerOf(name);
    const signIn = found.find((tool) => tool.name === server?.signInName);
    return server && signIn ? this.govern(server.untilSignIn(name, signIn)) : found.find((tool) => tool.name === name);
  }

  /** For a team's test: the tool keeps its schema and its policies, and `run` gives its result at once. */
  replace(name: string, run: ToolDefinition['run']): void {
    const tool = this.declared().find((declared) => declared.name === name);
    if (!tool) throw new StartError(`There is no tool ${name} to stand in for.`);
    this.fixed.byName.set(name, { ...tool, run, wait: undefined, connection: undefined });
    this.index();
  }

  private async ofUser(
    server: UsersServer,
    names: string[],
    user: Holder & { signal: AbortSignal },
    called: string[],
  ): Promise<ToolDefinition[]> {
    const wanted = names.filter((name) => server.owns(name));
    if (!wanted.length) return [];
    const { tools, signIn } = await unlessAborted(server.toolsFor(user, wanted), user.signal);
    if (!tools) return [signIn];
    const usable = tools
      .filter(({ name }) => isListedIn(wanted, name))
      .map((tool) => this.govern(tool))
      .filter((tool) => this.fitsItsPolicy(tool));
    return called.includes(signIn.name) ? [signIn, ...usable] : usable;
  }

  private addMcpServers(): void {
    const { calls, config, outbound } = this;
    const registry = { isTaken: (name: string) => this.fixed.isTaken(name), onChange: () => this.index() };
    for (const [name, declared] of Object.entries(config.file.mcpServers)) {
      const log = this.log.with({ mcp_server: name });
      if ('url' in declared && declared.connection) {
        const { connection } = declared;
        this.usersServers.push(
          new UsersServer(name, { ...declared, connection }, { calls, config, outbound, log }, registry.isTaken),
        );
      } else this.mcp.push(new SharedServer(name, declared, registry, config, outbound, log));
    }
  }

  private usersServerOf(name: string): UsersServer | undefined {
    return this.usersServers.find((server) => server.owns(name));
  }

  private awaited(name: string): SharedServer | undefined {
    return this.byName.has(name) ? undefined : this.mcp.find((tools) => tools.mayHave(name));
  }

  private index(): void {
    const all = this.declared().filter((tool) => this.fitsItsPolicy(tool));
    this.byName = new Map(all.map((tool) => [tool.name, tool]));
    this.sorted = [...this.byName.values()].sort((a, b) => a.name.localeCompare(b.name, 'en'));
    this.listed = this.sorted.filter(isListed);
    this.trusted = new Set([...all, ...Object.values(this.config.file.tools)].flatMap(trustedTools));
    for (const { timeout } of all) this.stopBudget.allow(timeout ?? this.config.env.TOOL_TIMEOUT);
  }

  private fitsItsPolicy(tool: ToolDefinition): boolean {
    const problem = findPolicyProblem(tool);
    if (problem) this.log.warn('A tool is left out for its policy', { tool: tool.name, problem });
    return !problem;
  }

  private declared(): ToolDefinition[] {
    return [...this.mcp.flatMap(({ tools }) => tools), ...this.fixed.byName.values()].map((tool) => this.govern(tool));
  }

  /** With what the config's `tools` rules about it, and its user's credential. */
  private govern(tool: ToolDefinition): ToolDefinition {
    const { tools: policies } = this.config.file;
    const governed =
      this.governed.get(tool) ??
      withCredential(Object.hasOwn(policies, tool.name) ? withPolicy(tool, policies[tool.name]!) : tool, this.calls);
    this.governed.set(tool, governed);
    return governed;
  }

  private mayExist(name: string): boolean {
    return (
      this.declared().some((tool) => tool.name === name) || Boolean(this.awaited(name) ?? this.usersServerOf(name))
    );
  }
}
