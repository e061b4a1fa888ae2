/** Owns the schedules of deleted accounts, and their runs. Nobody can sign in as it. */
export const TEAM_USER_ID = '00000000-0000-4000-8000-000000000001';

export type Attributes = Record<string, string | number | boolean>;

/** What an end user's token was made with. What it lacks is read from their stored details. */
export interface Profile {
  name?: string | null;
  attributes?: Attributes;
}

export const ACCOUNT_ROLES = ['member', 'staff', 'admin'] as const;
export type AccountRole = (typeof ACCOUNT_ROLES)[number];
export type Role = AccountRole | 'end_user';

/** A session token has the rights of its kind of session, whatever the role of the account that made it. */
export type CallerKind = Role | 'plain_session' | 'agent_session';

/** Who a request speaks for. */
export interface Caller {
  userId: string;
  kind: CallerKind;
  /** Set for a session token, which reaches only this session. */
  sessionId?: string;
  /** The user's `token_version`, which a token that this caller asks for must carry. */
  tokenVersion?: number;
  /** When its token expires, in seconds since 1970. */
  expiresAt?: number;
  profile?: Profile;
}

/** A session, or anything in one. */
export interface Belonging {
  user_id: string;
  session_id: string;
  agent: string | null;
  /** Set for a child run or a background call: the session of the conversation that it works for. */
  root_session_id: string | null;
  /** Whether its customer has deleted the conversation. */
  is_hidden: boolean;
}

/** To `use` a session is to speak in it or change it. To `oversee` it is to read, cancel and rate. */
export type Purpose = 'use' | 'oversee' | 'decide';

/** The one rule for what a caller may reach. Anything else does not exist for them. */
export function mayReach(caller: Caller, thing: Belonging, purpose: Purpose): boolean {
  if (purpose !== 'use' && isStaff(caller) && thing.agent !== null) return true;
  if (isCustomer(caller) && thing.is_hidden) return false;
  // What is said in there is a tool's arguments and result, which are not a customer's to read.
  const isInner = thing.root_session_id !== null;
  if (isInner && (purpose === 'use' || (purpose === 'oversee' && isCustomer(caller)))) return false;
  const conversation = thing.root_session_id ?? thing.session_id;
  return thing.user_id === caller.userId && (caller.sessionId ?? conversation) === conversation;
}

/** A session token has none of its account's rights. */
export function roleOf({ kind }: Caller): Role {
  return kind === 'plain_session' || kind === 'agent_session' ? 'member' : kind;
}

export function isStaff({ kind }: Caller): boolean {
  return kind === 'staff' || kind === 'admin';
}

/** Whether the caller has the end user's view and rights. */
export function isCustomer({ kind }: Caller): boolean {
  return kind === 'end_user' || kind === 'agent_session';
}

/** For the server's own work on a user's behalf. */
export function asOwner(userId: string): Caller {
  return { userId, kind: 'member' };
}
