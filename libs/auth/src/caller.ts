/** Who a request speaks for. */
export interface Caller {
  userId: string;
  /** Set for a session token, which reaches only this session. */
  sessionId?: string;
  /** When its token expires, in seconds since 1970. */
  expiresAt?: number;
}
