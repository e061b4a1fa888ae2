/** Owns the runs that the team's own code starts for nobody, and the schedules of deleted accounts. Nobody can sign in as it. */
export const TEAM_USER_ID = '00000000-0000-4000-8000-000000000001';

export type Attributes = Record<string, string | number | boolean>;

/** What an end user's token was made with. What it lacks is read from their stored details. */
export interface Profile {
  name?: string | null;
  attributes?: Attributes;
  private?: unknown;
}

export const ACCOUNT_ROLES = ['member', 'staff', 'admin'] as const;
export type AccountRole = (typeof ACCOUNT_ROLES)[number];
export type Role = AccountRole | 'end_user';

/**
 * A session token has the rights of its kind of session, whatever the role of the account that made it. A tenant's
 * accounts are kinds of their own, so that what is open to the team's is not open to them by oversight.
 */
export type CallerKind = Role | 'tenant_staff' | 'tenant_admin' | 'plain_session' | 'agent_session';

const ROLES: Partial<Record<CallerKind, Role>> = {
  tenant_staff: 'staff',
  tenant_admin: 'admin',
  plain_session: 'member',
  agent_session: 'member',
};

/** Who a request speaks for. */
export interface Caller {
  userId: string;
  kind: CallerKind;
  tenant?: string;
  /** Set for a session token, which reaches only this session. */
  sessionId?: string;
  /** The user's `token_version`, which a token that this caller asks for must carry. */
  tokenVersion?: number;
  /** When its token expires, in seconds since 1970. */
  expiresAt?: number;
  profile?: Profile;
  /** The only agents that its token may see or talk to. */
  agents?: string[];
}

/** A session token has none of its account's rights. */
export function roleOf({ kind }: Caller): Role {
  return ROLES[kind] ?? (kind as Role);
}

/** A user, with their own rights. */
export function callerFor(user: { id: string; role: Role; tenant: string | null; token_version: number }): Caller {
  const { id: userId, role, tenant, token_version: tokenVersion } = user;
  if (tenant === null) return { userId, kind: role, tokenVersion };
  const kind = role === 'end_user' ? role : role === 'admin' ? 'tenant_admin' : 'tenant_staff';
  return { userId, kind, tenant, tokenVersion };
}

export function isStaff(caller: Caller): boolean {
  return ['staff', 'admin'].includes(roleOf(caller));
}

/** Whether the caller is of the team that runs the server, and so may see its prompts and all of its agents. */
export function isOfTeam(caller: Caller): boolean {
  return !isCustomer(caller) && caller.tenant === undefined;
}

/** Whether the caller has the end user's view and rights. */
export function isCustomer({ kind }: Caller): boolean {
  return kind === 'end_user' || kind === 'agent_session';
}

/** For the server's own work on a user's behalf. */
export function asOwner(userId: string, profile?: Profile): Caller {
  return { userId, kind: 'member', profile };
}
