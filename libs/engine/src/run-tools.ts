import { Injectable } from '@nestjs/common';
import type { Brief, Journal } from '#agent';
import { Config, isListedIn, workflowIn } from '#config';
import {
  agentToolName,
  defineBroughtTool,
  defineFindTools,
  defineSkillTool,
  HAND_OFF,
  SCRIPT_TOOL,
  searchToolName,
  type ToolDefinition,
  ToolRegistry,
  ToolSearch,
} from '#tools';
import type { RunFacts } from './run-facts.js';

/** A conversation's own run is the first. */
const MOST_NESTED_RUNS = 3;

/** Says which tools a run may use. */
@Injectable()
export class RunTools {
  constructor(
    private readonly registry: ToolRegistry,
    private readonly search: ToolSearch,
    private readonly config: Config,
  ) {}

  async of(
    facts: RunFacts,
    { steps }: Pick<Journal, 'steps'>,
    signal: AbortSignal,
  ): Promise<Pick<Brief, 'tools' | 'hiddenTools'>> {
    const { spec, run } = facts;
    const called = steps.flatMap((step) => (step.step_type === 'tool_call' ? step.payload.name : []));
    const listed = await this.listed(facts, called, signal);
    // No search would find a sign-in by what its server can do.
    const hidden = listed.filter(
      ({ name }) =>
        spec.toolSearch &&
        isListedIn(spec.tools, name) &&
        !isListedIn(spec.alwaysOffer ?? [], name) &&
        !name.endsWith('__sign_in'),
    );
    const own = [
      ...listed,
      ...(spec.toolSearch ? [defineFindTools(hidden, this.search)] : []),
      ...(spec.skills
        ? [
            defineSkillTool(
              spec.skills,
              async () => (await facts.readSkillTexts?.()) ?? this.config.agents.get(run.agent ?? '')?.skillTexts ?? {},
            ),
          ]
        : []),
      ...(spec.scripts ? [SCRIPT_TOOL] : []),
    ];
    return { tools: [...own, ...this.brought(facts, own)], hiddenTools: new Set(hidden.map(({ name }) => name)) };
  }

  /** For a workflow, which may call any. */
  async find({ run, user, read }: RunFacts, name: string, signal: AbortSignal): Promise<ToolDefinition | undefined> {
    const holder = { userId: run.user_id, tenant: user.tenant, signal };
    const tool = await read(() => this.registry.oneFor(name, holder), signal);
    return tool?.handsOff ? undefined : tool;
  }

  /** Embeds the tools that agents search, before anybody waits for that. */
  prepareSearch(signal: AbortSignal): Promise<void> {
    const searched = [...this.config.agents.values()].flatMap(({ toolSearch, tools }) => (toolSearch ? tools : []));
    return this.search.prepare(
      this.registry.all().filter(({ name }) => isListedIn(searched, name)),
      signal,
    );
  }

  private async listed(
    { spec, run, user, read }: RunFacts,
    called: string[],
    signal: AbortSignal,
  ): Promise<ToolDefinition[]> {
    const agents = run.depth + 1 < MOST_NESTED_RUNS ? (spec.agents ?? []) : [];
    const searches = (spec.knowledge ?? []).map(searchToolName);
    // A workflow has no conversation for staff to take.
    const mayHandOff = spec.handoff && !workflowIn(run.root_agent);
    const names = [...spec.tools, ...agents.map(agentToolName), ...searches, ...(mayHandOff ? [HAND_OFF] : [])];
    const holder = { userId: run.user_id, tenant: user.tenant, signal };
    const all = await read(() => this.registry.enabled(names, holder, called), signal);
    const enabled = run.agent === null ? all.filter((tool) => this.registry.isOpenTo(user.role, tool)) : all;
    return hasClient(run) ? enabled : enabled.filter(({ wait }) => wait?.for !== 'client');
  }

  /** A page can't put a tool of its own in the place of the server's, nor of one that a source rule trusts. */
  private brought({ run }: RunFacts, own: ToolDefinition[]): ToolDefinition[] {
    const taken = new Set(['ask_user', ...own.map(({ name }) => name)]);
    const brought = hasClient(run) ? (run.options.client_tools ?? []) : [];
    return brought
      .filter(({ name }) => !taken.has(name) && !this.registry.isTrustedSource(name))
      .map(defineBroughtTool);
  }
}

/** No client watches an inner run, so none could answer it. */
function hasClient({ root_session_id, options }: RunFacts['run']): boolean {
  return root_session_id === null && !options.no_client_tools;
}
