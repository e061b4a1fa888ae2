// The one rule for what a caller may reach, as a predicate and as SQL. Anything else does not exist for them.
import type { Parameters } from '#database';
import { type Caller, isCustomer, isStaff } from './caller.js';

/** To `use` a session is to speak in it or change it. To `oversee` it is to read, cancel and rate. */
export type Purpose = 'use' | 'oversee' | 'decide';

/** A set of sessions, with all that is in them. Each field that is set narrows it. */
interface Scope {
  userId?: string;
  conversationId?: string;
  onlyAgents?: boolean;
  /** The conversation's agent is one of these. */
  agents?: string[];
  withoutHidden?: boolean;
  withoutInner?: boolean;
}

/** A session, or anything in one. */
interface Belonging {
  user_id: string;
  session_id: string;
  agent: string | null;
  /** Set for a child run or a background call: the session of the conversation that it works for. */
  root_session_id: string | null;
  /** The agent of that conversation. */
  root_agent?: string | null;
  /** Whether its customer has deleted the conversation. */
  is_hidden: boolean;
  /** Whether the team's own code holds it about a customer, and not with them. */
  is_internal: boolean;
}

/** The scopes of which any one will do, the widest first. */
export function reachOf(caller: Caller, purpose: Purpose): [Scope, ...Scope[]] {
  const own = ownScopeOf(caller, purpose);
  return purpose !== 'use' && isStaff(caller) ? [{ onlyAgents: true }, own] : [own];
}

export function ownScopeOf(caller: Caller, purpose: Purpose): Scope {
  return {
    userId: caller.userId,
    conversationId: caller.sessionId,
    agents: caller.agents,
    withoutHidden: isCustomer(caller),
    // What is said in there is a tool's arguments and result, which are not a customer's to read.
    withoutInner: purpose === 'use' || (purpose === 'oversee' && isCustomer(caller)),
  };
}

export function mayReach(caller: Caller, thing: Belonging, purpose: Purpose): boolean {
  return reachOf(caller, purpose).some(
    ({ userId, conversationId, onlyAgents, agents, withoutHidden, withoutInner }) =>
      (!userId || thing.user_id === userId) &&
      (!conversationId || (thing.root_session_id ?? thing.session_id) === conversationId) &&
      (!onlyAgents || thing.agent !== null) &&
      (!agents || agents.includes(thing.root_agent ?? thing.agent ?? '')) &&
      (!withoutHidden || !(thing.is_hidden || thing.is_internal)) &&
      (!withoutInner || thing.root_session_id === null),
  );
}

/** Where each table's row has its session and its root session. All have `user_id` and `agent`. */
const SESSIONS_OF = {
  sessions: { session: 'sessions.id', root: 'sessions.root_session_id' },
  runs: { session: 'runs.session_id', root: 'runs.root_session_id' },
  waits: {
    session: '(SELECT runs.session_id FROM runs WHERE runs.id = waits.run_id)',
    root: '(SELECT runs.root_session_id FROM runs WHERE runs.id = waits.run_id)',
  },
};

/** One scope as a condition. A list reads a page for each scope, since no index serves their `OR`. */
export function scopeSql(scope: Scope, table: keyof typeof SESSIONS_OF, parameters: Parameters): string {
  const { session, root } = SESSIONS_OF[table];
  const conversation = `coalesce(${root}, ${session})`;
  const ofConversation = (value: string): string =>
    `(SELECT ${value} FROM sessions AS whole WHERE whole.id = ${conversation})`;
  const conditions = [
    scope.userId && `user_id = ${parameters.add(scope.userId)}`,
    scope.conversationId && `${conversation} = ${parameters.add(scope.conversationId)}`,
    scope.onlyAgents && 'agent IS NOT NULL',
    scope.agents && `${ofConversation('whole.agent')} = ANY(${parameters.add(scope.agents)})`,
    scope.withoutHidden && `NOT ${ofConversation('is_hidden OR is_internal')}`,
    scope.withoutInner && `${root} IS NULL`,
  ];
  return conditions.filter(Boolean).join(' AND ');
}
