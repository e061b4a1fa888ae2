import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import type { Holder, Role } from '#auth';
import { Config, isListedIn } from '#config';
import { StartError, unlessAborted } from '#core';
import { KnowledgeSearch } from '#knowledge';
import { Outbound } from '#outbound';
import { StopBudget } from '#platform';
import type { Arguments, StepPayloads } from '#runs';
import { Log } from '#telemetry';
import { BUILT_IN_TOOLS, FIND_TOOLS, READ_SKILL, RUN_CODE } from './builtin/names.js';
import { type CodeTool, defineCodeTool } from './code-tool.js';
import { ConnectedCalls, withCredential } from './connected-calls.js';
import { checkedEdit } from './edited-call.js';
import { defineHandOff } from './hand-off.js';
import { defineHttpTool } from './http-tool.js';
import { SharedServer } from './mcp/shared-server.js';
import { UsersServer } from './mcp/users-server.js';
import { defineSearchTool } from './search-tool.js';
import { toolsOf } from './tool.decorator.js';
import { findPolicyProblem, trustedTools, withPolicy } from './tool-policy.js';
import type { ToolDefinition } from './tool.types.js';
import { defineAgentTool, defineBroughtTool, defineClientTool } from './waiting-tools.js';

const isListed = ({ wait, knowledge, handsOff }: ToolDefinition): boolean =>
  wait?.for !== 'agent' && !knowledge && !handsOff;

/** Every tool that this server has: those in code and in the config file, which are fixed, and MCP servers'. */
@Injectable()
export class ToolRegistry implements OnModuleInit, OnApplicationShutdown {
  private readonly fixed = new Map<string, ToolDefinition>();
  private readonly governed = new WeakMap<ToolDefinition, ToolDefinition>();
  private readonly mcp: SharedServer[] = [];
  private readonly usersServers: UsersServer[] = [];
  private sorted: readonly ToolDefinition[] = [];
  private listed: readonly ToolDefinition[] = [];
  private byName = new Map<string, ToolDefinition>();
  private trusted = new Set<string>();

  constructor(
    private readonly discovery: DiscoveryService,
    private readonly config: Config,
    private readonly outbound: Outbound,
    private readonly stopBudget: StopBudget,
    private readonly knowledge: KnowledgeSearch,
    private readonly calls: ConnectedCalls,
    private readonly log: Log,
  ) {}

  async onModuleInit(): Promise<void> {
    for (const tool of this.discover()) this.add(defineCodeTool(tool, () => '@Tool'));
    for (const [index, tool] of this.config.file.codeTools.entries()) {
      const place = (): string => this.config.placeOf(['codeTools', index]);
      if (this.isTaken(tool.name)) throw new StartError(`${place()}: two tools are named ${tool.name}. Rename one.`);
      this.add(defineCodeTool(tool as CodeTool, place));
    }
    this.addHttpTools();
    this.addWaitingTools();
    this.addSearchTools();
    // Only then, since a team may have had a tool of that name.
    if ([...this.config.agents.values()].some(({ handoff }) => handoff)) this.add(defineHandOff());
    await this.addOpenApiTools();
    this.addMcpServers();
    this.index();
    await Promise.all(this.mcp.map(({ server }) => server.start()));
    this.checkPolicies();
    this.checkOwnNames();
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
    // A workflow's own approval has no schema.
    if (asked.step === asked.name) return edited;
    const server = this.usersServerOf(asked.name);
    // This process may never have listed that user's tools. The run's worker checks the arguments too.
    const unlisted =
      server &&
      (server.findKnown(asked.name) ??
        defineBroughtTool({ name: asked.name, description: '', parameters: { type: 'object' } }));
    return checkedEdit(this.byName.get(asked.name) ?? unlisted, asked, edited);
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

  /** For a team's test: the tool keeps its schema and its policies, and `run` gives its result at once. */
  replace(name: string, run: ToolDefinition['run']): void {
    const tool = this.declared().find((declared) => declared.name === name);
    if (!tool) throw new StartError(`There is no tool ${name} to stand in for.`);
    this.fixed.set(name, { ...tool, run, wait: undefined, connection: undefined });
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
    const registry = { isTaken: (name: string) => this.isTaken(name), onChange: () => this.index() };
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

  private addHttpTools(): void {
    for (const [name, declared] of Object.entries(this.config.file.httpTools)) {
      const place = (...keys: string[]): string => this.placeOf('httpTools', name, ...keys);
      if (this.isTaken(name)) throw new StartError(`${place()} has the name of a built-in tool. Rename it.`);
      if (declared.callback && !this.config.env.PUBLIC_URL)
        throw new StartError(`${place('callback')} needs PUBLIC_URL, the address at which its service can call back.`);
      this.add(defineHttpTool(name, declared, () => place('parameters'), this.outbound));
    }
  }

  private addWaitingTools(): void {
    for (const [name, declared] of Object.entries(this.config.file.clientTools)) {
      const place = (...keys: string[]): string => this.placeOf('clientTools', name, ...keys);
      if (this.isTaken(name)) throw new StartError(`${place()} has the name of another tool. Rename it.`);
      this.add(defineClientTool(name, declared, () => place('parameters')));
    }
    // For every agent, since a run that is under way may list one that the config no longer does.
    for (const agent of this.config.agents.values()) this.add(defineAgentTool(agent));
  }

  private addSearchTools(): void {
    for (const base of Object.keys(this.config.file.knowledge)) {
      const tool = defineSearchTool(base, this.knowledge, this.config);
      if (this.isTaken(tool.name))
        throw new StartError(`${this.placeOf('knowledge', base)} would make a second tool ${tool.name}. Rename it.`);
      this.add(tool);
    }
  }

  private placeOf(...keys: string[]): string {
    return `${this.config.placeOf(keys)}: ${keys.join('.')}`;
  }

  private async addOpenApiTools(): Promise<void> {
    for (const [name, declared] of Object.entries(this.config.file.openapi)) {
      const { defineOpenApiTools } = await import('./openapi/openapi-tools.js');
      for (const tool of defineOpenApiTools(name, declared, this.config, this.outbound, this.log)) this.add(tool);
    }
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
    return [...this.mcp.flatMap(({ tools }) => tools), ...this.fixed.values()].map((tool) => this.govern(tool));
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

  private checkPolicies(): void {
    const { tools: policies } = this.config.file;
    for (const { name, problem } of this.mcp) {
      if (problem) throw new StartError(`${this.placeOf('mcpServers', name)}: ${problem}.`);
    }
    for (const tool of this.declared()) {
      if (tool.connection && !Object.hasOwn(this.config.file.connections, tool.connection))
        throw new StartError(
          `The tool ${tool.name} has the connection ${tool.connection}, which is not in the config.`,
        );
      const problem = findPolicyProblem(tool) ?? this.findUnknownSource(tool);
      if (!problem) continue;
      const place = this.config.placeOf(this.keysOf(tool.name));
      throw new StartError(`${place}: for the tool ${tool.name}, ${problem}.`);
    }
    const stray = Object.keys(policies).find((name) => !this.mayExist(name));
    if (stray)
      throw new StartError(`${this.config.placeOf(['tools', stray])}: tools.${stray} is not the name of a tool.`);
  }

  /** Only for an agent that has the feature, since a team may have had a tool of that name. */
  private checkOwnNames(): void {
    for (const { name, tools, toolSearch, skills, scripts } of this.config.agents.values()) {
      const taken = [toolSearch && FIND_TOOLS, skills && READ_SKILL, scripts && RUN_CODE].find(
        (own) => own && tools.includes(own),
      );
      if (taken)
        throw new StartError(
          `${this.placeOf('agents', name, 'tools')} has ${taken}, which is the name of a built-in tool. Rename it.`,
        );
    }
  }

  /** A misspelt name would have the rule refuse every value from that source. */
  private findUnknownSource(tool: ToolDefinition): string | undefined {
    const unknown = trustedTools(tool).find((name) => !this.mayExist(name));
    return unknown && `sources lists ${JSON.stringify(unknown)}, which is neither a kind of source nor a tool`;
  }

  private mayExist(name: string): boolean {
    return (
      this.declared().some((tool) => tool.name === name) || Boolean(this.awaited(name) ?? this.usersServerOf(name))
    );
  }

  /** Where the config rules about a tool. */
  private keysOf(name: string): (string | number)[] {
    const { tools, codeTools } = this.config.file;
    if (Object.hasOwn(tools, name)) return ['tools', name];
    const index = codeTools.findIndex((tool) => tool.name === name);
    return index < 0 ? ['httpTools', name] : ['codeTools', index];
  }

  private isTaken(name: string): boolean {
    return this.fixed.has(name) || name === 'ask_user';
  }

  private add(tool: ToolDefinition): void {
    if (!/^[\w-]{1,64}$/.test(tool.name))
      throw new StartError(`Rename the tool "${tool.name}": a name is 1 to 64 letters, digits, "_" or "-".`);
    if (this.isTaken(tool.name)) throw new StartError(`Two tools are named ${tool.name}. Rename one.`);
    this.fixed.set(tool.name, tool);
  }

  private discover(): CodeTool[] {
    const providers = new Set<unknown>(this.discovery.getProviders().map(({ instance }): unknown => instance));
    return [...providers].flatMap(toolsOf);
  }
}
