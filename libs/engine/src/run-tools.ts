import type { Journal } from '#agent';
import {
  agentToolName,
  defineBroughtTool,
  HAND_OFF,
  searchToolName,
  type ToolDefinition,
  type ToolRegistry,
} from '#tools';
import type { RunFacts } from './run-facts.js';

/** A conversation's own run is the first. */
const MOST_NESTED_RUNS = 3;

/** The tools that a run may use. */
export async function toolsOf(
  { spec, run, user }: RunFacts,
  registry: ToolRegistry,
  { steps }: Pick<Journal, 'steps'>,
  signal: AbortSignal,
): Promise<ToolDefinition[]> {
  const agents = run.depth + 1 < MOST_NESTED_RUNS ? (spec.agents ?? []) : [];
  const searches = (spec.knowledge ?? []).map(searchToolName);
  const listed = await registry.enabled(
    [...spec.tools, ...agents.map(agentToolName), ...searches, ...(spec.handoff ? [HAND_OFF] : [])],
    { userId: run.user_id, tenant: user.tenant, signal },
    steps.flatMap((step) => (step.step_type === 'tool_call' ? step.payload.name : [])),
  );
  const enabled = run.agent === null ? listed.filter((tool) => registry.isOpenTo(user.role, tool)) : listed;
  // No client watches an inner run, so none could answer it.
  if (run.root_session_id !== null || run.options.no_client_tools)
    return enabled.filter(({ wait }) => wait?.for !== 'client');
  // A page can't put a tool of its own in the place of the server's, nor of one that a source rule trusts.
  const taken = new Set(['ask_user', ...enabled.map(({ name }) => name)]);
  const brought =
    run.options.client_tools?.filter(({ name }) => !taken.has(name) && !registry.isTrustedSource(name)) ?? [];
  return [...enabled, ...brought.map(defineBroughtTool)];
}
