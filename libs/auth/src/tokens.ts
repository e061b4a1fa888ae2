import { Injectable } from '@nestjs/common';
import { JwtService } from '@nestjs/jwt';
import { Config } from '#config';
import { Refusal } from '#errors';
import type { Caller } from './caller.js';

/** A bearer token's audience. A ticket has its run's instead, so neither passes for the other. */
export const API_AUDIENCE = 'api';
const TICKET_SECONDS = 60 * 60;
const DAY_SECONDS = 24 * 60 * 60;

export interface TokenClaims {
  sub: string;
  sid?: string;
  exp: number;
}

export interface IssuedToken {
  access_token: string;
  token_type: 'bearer';
  expires_at: Date;
}

@Injectable()
export class Tokens {
  constructor(
    private readonly jwt: JwtService,
    private readonly config: Config,
  ) {}

  /** A token for this caller. One that is given `expiresAt` keeps it, so that no token can renew itself. */
  issue({ userId, sessionId, expiresAt }: Caller): IssuedToken {
    const exp = expiresAt ?? Math.ceil(Date.now() / 1000 + this.config.env.JWT_ACCESS_TOKEN_EXPIRE_DAYS * DAY_SECONDS);
    const access_token = this.jwt.sign({ sub: userId, sid: sessionId, aud: API_AUDIENCE, exp });
    return { access_token, token_type: 'bearer', expires_at: new Date(exp * 1000) };
  }

  /** Opens one run's stream for an hour, for a browser's EventSource, which can't send headers. */
  issueTicket({ userId }: Caller, runId: string): string {
    return this.jwt.sign({ sub: userId, aud: `stream:${runId}` }, { expiresIn: TICKET_SECONDS });
  }

  readTicket(ticket: string, runId: string): Caller {
    try {
      return { userId: this.jwt.verify<TokenClaims>(ticket, { audience: `stream:${runId}` }).sub };
    } catch {
      throw new Refusal('unauthenticated', 'invalid_ticket', 'The ticket has expired, or is not for this run.');
    }
  }
}
