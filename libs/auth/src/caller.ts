export type CallerKind = 'member' | 'plain_session';

/** Who a request speaks for. */
export interface Caller {
  userId: string;
  kind: CallerKind;
  /** Set for a session token, which reaches only this session. */
  sessionId?: string;
  /** When its token expires, in seconds since 1970. */
  expiresAt?: number;
}

/** A session, or anything in one. */
export interface Belonging {
  user_id: string;
  session_id: string;
}

/** The one rule for what a caller may reach. Anything else does not exist for them. */
export function mayReach(caller: Caller, thing: Belonging): boolean {
  return thing.user_id === caller.userId && (caller.sessionId ?? thing.session_id) === thing.session_id;
}

/** For the server's own work on a user's behalf. */
export function asOwner(userId: string): Caller {
  return { userId, kind: 'member' };
}
