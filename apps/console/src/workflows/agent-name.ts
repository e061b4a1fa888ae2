/** A workflow's runs and sessions have this before its name, in the place of an agent's. */
const PREFIX = 'workflow:';

export function agentNameOf(workflow: string): string {
  return PREFIX + workflow;
}

export function workflowIn(agent: string | null): string | undefined {
  return agent?.startsWith(PREFIX) ? agent.slice(PREFIX.length) : undefined;
}
