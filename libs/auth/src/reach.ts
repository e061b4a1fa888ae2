// The one rule for what a caller may reach, as a predicate and as SQL. Anything else does not exist for them.
import { Refusal } from '#core';
import type { Parameters } from '#database';
import { type Caller, isCustomer, isOfTeam, isStaff } from './caller.js';

/** To `use` a session is to speak in it or change it. To `oversee` it is to read, cancel and rate. */
export type Purpose = 'use' | 'oversee' | 'decide';

/** A set of sessions, with all that is in them. Each field that is set narrows it. */
interface Scope {
  userId?: string;
  tenant?: string;
  conversationId?: string;
  onlyAgents?: boolean;
  /** The conversation's agent is one of these. */
  agents?: string[];
  withoutHidden?: boolean;
  withoutInternal?: boolean;
  withoutInner?: boolean;
}

/** A session, or anything in one. */
interface Belonging {
  user_id: string;
  tenant: string | null;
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

/** The tenant that a request is about. A tenant's caller has only their own, and the team may name any or none. */
export function tenantFor({ tenant }: Caller, named?: string | null): string | undefined {
  if (tenant !== undefined && (named ?? tenant) !== tenant)
    throw new Refusal('forbidden', 'wrong_tenant', 'You can name no tenant but your own.');
  return tenant ?? named ?? undefined;
}

/** The same as a condition for TypeORM, on a table that has `tenant`. */
export function tenantWhere(caller: Caller, named?: string | null): { tenant?: string } {
  const tenant = tenantFor(caller, named);
  return tenant === undefined ? {} : { tenant };
}

/** The scopes of which any one will do, the widest first. `named` narrows them to a tenant. */
export function reachOf(caller: Caller, purpose: Purpose, named?: string): [Scope, ...Scope[]] {
  const tenant = tenantFor(caller, named);
  const own = { ...ownScopeOf(caller, purpose), tenant };
  if (purpose === 'use' || !isStaff(caller)) return [own];
  const overseen = { onlyAgents: true, tenant, withoutInternal: !isOfTeam(caller) };
  // In a tenant every session has an agent, so the first holds the caller's own.
  return tenant === undefined ? [overseen, own] : [overseen];
}

export function ownScopeOf(caller: Caller, purpose: Purpose): Scope {
  return {
    userId: caller.userId,
    conversationId: caller.sessionId,
    agents: caller.agents,
    withoutHidden: isCustomer(caller),
    withoutInternal: isCustomer(caller),
    // What is said in there is a tool's arguments and result, which are not a customer's to read.
    withoutInner: purpose === 'use' || (purpose === 'oversee' && isCustomer(caller)),
  };
}

export function mayReach(caller: Caller, thing: Belonging, purpose: Purpose): boolean {
  return reachOf(caller, purpose).some(
    ({ userId, tenant, conversationId, onlyAgents, agents, withoutHidden, withoutInternal, withoutInner }) =>
      (!userId || thing.user_id === userId) &&
      (!tenant || thing.tenant === tenant) &&
      (!conversationId || (thing.root_session_id ?? thing.session_id) === conversationId) &&
      (!onlyAgents || thing.agent !== null) &&
      (!agents || agents.includes(thing.root_agent ?? thing.agent ?? '')) &&
      (!withoutHidden || !thing.is_hidden) &&
      (!withoutInternal || !thing.is_internal) &&
      (!withoutInner || thing.root_session_id === null),
  );
}

/** Where each table's row has its session and its root session. All have `user_id`, `tenant` and `agent`. */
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
    scope.tenant && `tenant = ${parameters.add(scope.tenant)}`,
    scope.conversationId && `${conversation} = ${parameters.add(scope.conversationId)}`,
    scope.onlyAgents && 'agent IS NOT NULL',
    scope.agents && `${ofConversation('whole.agent')} = ANY(${parameters.add(scope.agents)})`,
    scope.withoutHidden && `NOT ${ofConversation('is_hidden')}`,
    scope.withoutInternal && `NOT ${ofConversation('is_internal')}`,
    scope.withoutInner && `${root} IS NULL`,
  ];
  return conditions.filter(Boolean).join(' AND ');
}
