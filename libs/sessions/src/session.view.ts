import { type Caller, isCustomer } from '#auth';
import type { AgentDefinition } from '#config';
import type { Session, SessionSettings } from './session.entity.js';

type CustomerSession = Pick<Session, 'id' | 'name' | 'agent' | 'end_user' | 'metadata' | 'created_at'>;
export type ShownSession = CustomerSession | (CustomerSession & SessionSettings);

/** An account sees the settings too: for an agent's session, those of the agent as it now is. */
export function showSession(
  caller: Caller,
  session: Session,
  agents: ReadonlyMap<string, AgentDefinition>,
): ShownSession {
  const { id, name, agent, end_user, metadata, created_at } = session;
  const shown = { id, name, agent, end_user, metadata, created_at };
  if (isCustomer(caller)) return shown;
  const definition = agent === null ? undefined : agents.get(agent);
  const { model, grounding, memory } = definition ?? session;
  const system_prompt = definition?.prompt ?? session.system_prompt;
  return {
    ...shown,
    system_prompt,
    tools_enabled: definition?.tools ?? session.tools_enabled,
    model,
    grounding,
    memory,
  };
}
