import { z } from 'zod';
import type { Config, McpServerConfig } from '#config';
import { cleanJson } from '#core';
import type { Arguments } from '#runs';
import type { Log } from '#telemetry';
import { asPlainObject } from '../schema/offerable.js';
import { ToolFailure } from '../tool-failure.js';
import type { ToolContext, ToolDefinition } from '../tool.types.js';
import { type CallResult, textOf } from './content.js';
import { McpFailure } from './failure.js';
import { lenientCheck } from './parameters.js';
import { isOffered } from './tool-filter.js';
import { nameTools, prefixOf } from './tool-names.js';

const hint = z.boolean().catch(false);
const listedSchema = z.object({
  name: z.string().min(1),
  title: z.string().catch(''),
  description: z.string().catch(''),
  inputSchema: z.record(z.string(), z.unknown()).catch({}),
  annotations: z.object({ readOnlyHint: hint, idempotentHint: hint }).nullish(),
  execution: z.object({ taskSupport: z.string().nullish() }).nullish(),
});

type Listed = z.output<typeof listedSchema>;

export interface Registry {
  isTaken(name: string): boolean;
  onChange(): void;
}

/** One MCP server's tools, as ordinary ones. The last list is kept while the server is down. */
export class McpTools {
  /** By what each was made from, so that a tool which has not changed stays the same object. */
  private known?: Map<string, ToolDefinition>;
  /** Set while the config has a policy under a name that the server does not list. */
  problem?: string;
  private lastList?: string;

  constructor(
    readonly name: string,
    private readonly declared: McpServerConfig,
    private readonly registry: Registry,
    private readonly config: Config,
    private readonly log: Log,
    private readonly call: (tool: string, args: Arguments, context: ToolContext) => Promise<CallResult>,
  ) {}

  /** None while a policy is astray, since the tool that it was meant for would run without it. */
  get tools(): ToolDefinition[] {
    return this.problem ? [] : [...(this.known?.values() ?? [])];
  }

  private get connection(): string | undefined {
    return 'url' in this.declared ? this.declared.connection : undefined;
  }

  /** Whether a tool of this name would be this server's, which has not yet said what it has. */
  mayHave(name: string): boolean {
    return !this.known && name.startsWith(prefixOf(this.name));
  }

  /** Takes the place of such a tool, so that the model hears why it can't be used. It never reaches the server. */
  standIn(name: string): ToolDefinition {
    return {
      name: name.replace('*', 'unavailable'),
      description: `Unavailable for now: its server, ${this.name}, is not connected.`,
      parameters: { type: 'object', properties: {} },
      idempotent: false,
      approval: false,
      findProblem: () => undefined,
      run: () => Promise.reject(this.explain(new McpFailure('refused', 'it is not connected'))),
    };
  }

  update(list: unknown[]): void {
    const text = JSON.stringify(list);
    if (text === this.lastList) return;
    const usable = new Map(list.flatMap((entry) => this.read(entry) ?? []).map((tool) => [tool.name, tool]));
    const names = nameTools(this.name, [...usable.keys()], (name) => this.registry.isTaken(name));
    const offered = [...usable.values()].filter(({ name }) => isOffered(name, this.declared));
    this.known = new Map(
      offered.map((listed) => {
        const name = names.get(listed.name) as string;
        const source = JSON.stringify([name, listed]);
        return [source, this.known?.get(source) ?? this.define(name, listed)];
      }),
    );
    this.lastList = text;
    this.checkNames(new Set(list.map((entry) => (Object(entry) as Partial<Listed>).name)), new Set(names.values()));
    this.registry.onChange();
  }

  /** `listed` are the server's own names, and `named` ours. */
  private checkNames(listed: Set<unknown>, named: Set<string>): void {
    const { tools, includeTools = [], excludeTools = [] } = this.declared;
    const isStray = (name: string): boolean => name !== '*' && !listed.has(name);
    const missing = includeTools.filter(isStray);
    if (missing.length) this.log.warn('The config file names tools that this MCP server lacks', { tools: missing });
    const governed = Object.keys(this.config.file.tools).filter((name) => name.startsWith(prefixOf(this.name)));
    const strays = [
      ...[...Object.keys(tools), ...excludeTools].filter(isStray),
      ...governed.filter((name) => !named.has(name) && !this.registry.isTaken(name)),
    ];
    // One user may rightly lack a tool that another has.
    if (strays.length && this.connection)
      return this.log.warn("The config rules about tools that a user's list lacks", { tools: strays });
    this.problem = strays.length
      ? `the config rules about ${strays.join(', ')}, which this server does not list`
      : undefined;
    if (this.problem) this.log.error("An MCP server's tools are all left out", { problem: this.problem });
  }

  private read(entry: unknown): Listed | undefined {
    let reason = 'it runs only as a task';
    try {
      const listed = listedSchema.parse(cleanJson(entry));
      if (listed.execution?.taskSupport !== 'required') return listed;
    } catch {
      reason = 'its description is malformed, or nests too deeply';
    }
    this.log.warn('An MCP tool is left out', { tool: (Object(entry) as Partial<Listed>).name, reason });
    return undefined;
  }

  private define(name: string, { name: own, title, description, inputSchema, annotations }: Listed): ToolDefinition {
    const { approval, timeout, tools } = this.declared;
    const isHinted = Boolean(annotations?.readOnlyHint || annotations?.idempotentHint);
    const settings = { approval, timeout, idempotent: isHinted, ...(Object.hasOwn(tools, own) && tools[own]) };
    return {
      name,
      description: description || title || own,
      parameters: asPlainObject(inputSchema),
      ...settings,
      connection: this.connection,
      findProblem: lenientCheck(inputSchema),
      run: (args, context) => this.run(own, args, context, settings.idempotent),
    };
  }

  private async run(tool: string, args: Arguments, context: ToolContext, isIdempotent: boolean): Promise<string> {
    const result = await this.call(tool, args, context).catch((failure: McpFailure) => {
      throw this.explain(failure, isIdempotent);
    });
    if (result.isError) throw new ToolFailure('done', textOf(result));
    return textOf(result);
  }

  private explain({ kind, message, status }: McpFailure, isIdempotent = false): ToolFailure {
    if (kind === 'answered') return new ToolFailure('none', message);
    const server = `its server, ${this.name},`;
    if (kind === 'lost')
      return new ToolFailure(
        'unknown',
        `${server} gave no result: ${message}.${isIdempotent ? ' You may try again.' : ''}`,
      );
    const advice = 'The call did not run. Try once more, and then tell the user.';
    return new ToolFailure('none', `${server} is unavailable: ${message}. ${advice}`, { status });
  }
}
