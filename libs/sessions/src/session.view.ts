import { type Caller, isCustomer, isOfTeam, isStaff } from '#auth';
import type { AgentDefinition } from '#config';
import { chatIdIn } from './chat-key.js';
import type { Session, SessionSettings } from './session.entity.js';

type CustomerSession = Pick<Session, 'id' | 'name' | 'agent' | 'end_user' | 'metadata' | 'mode' | 'created_at'> & {
  chat_id: string | null;
  tenant?: string;
};
type Handoff = Pick<Session, 'handoff_reason' | 'waiting_since' | 'assignee' | 'assignee_name'>;
export type ShownSession = CustomerSession & Partial<SessionSettings & Handoff>;

/** The team's accounts see the settings too: for an agent's session, those of the agent as it now is. */
export function showSession(
  caller: Caller,
  session: Session,
  agents: ReadonlyMap<string, AgentDefinition>,
): ShownSession {
  const { id, name, agent, end_user, metadata, mode, created_at } = session;
  const shown = {
    id,
    name,
    agent,
    end_user,
    tenant: session.tenant ?? undefined,
    metadata,
    mode,
    chat_id: chatIdIn(session.chat_key),
    created_at,
  };
  if (isCustomer(caller)) return shown;
  const { handoff_reason, waiting_since, assignee, assignee_name = null } = session;
  const handoff = isStaff(caller) && agent !== null && { handoff_reason, waiting_since, assignee, assignee_name };
  if (!isOfTeam(caller)) return { ...shown, ...handoff };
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
    ...handoff,
  };
}
