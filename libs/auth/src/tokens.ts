import { Injectable } from '@nestjs/common';
import { JwtService } from '@nestjs/jwt';
import { isUUID } from 'class-validator';
import { Config } from '#config';
import { ignoreRefusal, Refusal } from '#core';
import { Database, readerById } from '#database';
import { type Caller, callerFor } from './caller.js';
import { Profiles } from './profiles.js';
import type { User } from './user.entity.js';

/** A bearer token's audience. A ticket has its run's or file's instead, so neither passes for the other. */
export const API_AUDIENCE = 'api';
const TICKET_SECONDS = 60 * 60;
const DAY_SECONDS = 24 * 60 * 60;

export interface TokenClaims {
  sub: string;
  /** A session token's session. */
  sid?: string;
  /** Whether that session has an agent. */
  agt?: true;
  /** The user's `token_version` when it was issued, unless that was 0. */
  ver?: number;
  /** The id of an end user's profile. */
  pro?: string;
  /** The only agents that it reaches. */
  ags?: string[];
  exp?: number;
}

type TokenUser = Pick<User, 'id' | 'role' | 'tenant' | 'token_version'>;

export interface IssuedToken {
  access_token: string;
  token_type: 'bearer';
  expires_at: Date;
}

@Injectable()
export class Tokens {
  private readonly readUser: (id: string) => Promise<TokenUser | undefined>;

  constructor(
    private readonly jwt: JwtService,
    database: Database,
    private readonly profiles: Profiles,
    private readonly config: Config,
  ) {
    this.readUser = readerById<TokenUser>(database, 'SELECT id, role, tenant, token_version FROM users');
  }

  /** A token for this caller. One that has `expiresAt` keeps it, so that no token can renew itself. */
  issue(caller: Caller, profileId?: string): IssuedToken {
    const lifetime = this.config.env.JWT_ACCESS_TOKEN_EXPIRE_DAYS * DAY_SECONDS;
    const exp = caller.expiresAt ?? Math.ceil(Date.now() / 1000 + lifetime);
    const access_token = this.jwt.sign({ ...claimsOf(caller), pro: profileId, aud: API_AUDIENCE, exp });
    return { access_token, token_type: 'bearer', expires_at: new Date(exp * 1000) };
  }

  /** Its runs have the caller's profile, whatever is stored of them later. */
  async issueForEndUser(caller: Caller, expiresAt: number): Promise<IssuedToken> {
    const profileId = caller.profile && (await this.profiles.keep(caller.userId, caller.profile, expiresAt));
    return this.issue({ ...caller, expiresAt }, profileId);
  }

  /** A token for one of the caller's sessions. */
  issueForSession(caller: Caller, session: { id: string; agent: string | null }, expiresAt?: number): IssuedToken {
    const kind = session.agent === null ? 'plain_session' : 'agent_session';
    return this.issue({ ...caller, kind, sessionId: session.id, expiresAt });
  }

  /** Opens one run's stream, or one file, to this caller for an hour. An EventSource or an `<img>` can't send headers. */
  issueTicket(caller: Caller, id: string): string {
    return this.jwt.sign({ ...claimsOf(caller), aud: `stream:${id}` }, { expiresIn: TICKET_SECONDS });
  }

  async readTicket(ticket: string, id: string): Promise<Caller> {
    const claims = await this.jwt.verifyAsync<TokenClaims>(ticket, { audience: `stream:${id}` }).catch(() => {
      throw new Refusal('unauthenticated', 'invalid_ticket', 'The ticket has expired, or is not for this address.');
    });
    return this.callerOf(claims);
  }

  /** Undefined unless it is a bearer token of ours that is still good. */
  async read(token: string): Promise<Caller | undefined> {
    const claims = await this.jwt.verifyAsync<TokenClaims>(token, { audience: API_AUDIENCE }).catch(() => undefined);
    return claims && this.callerOf(claims).catch(ignoreRefusal);
  }

  /** Who verified claims speak for, in their present role. A token that outlives its user or password is refused. */
  async callerOf({ sub, sid, agt, ver = 0, pro, ags, exp }: TokenClaims): Promise<Caller> {
    // A malformed id would fail the read for all who share it.
    const user = isUUID(sub, 'loose') ? await this.readUser(sub) : undefined;
    if (!user) throw new Refusal('unauthenticated', 'invalid_token', "The token's account does not exist.");
    if (user.token_version !== ver)
      throw new Refusal('unauthenticated', 'invalid_token', 'The token has been ended. Sign in again.');
    const profile = pro === undefined ? undefined : await this.profiles.find(pro);
    if (pro !== undefined && !profile) throw new Refusal('unauthenticated', 'invalid_token', 'The token has expired.');
    const sessionKind = agt ? 'agent_session' : 'plain_session';
    return {
      ...callerFor(user),
      ...(sid && { kind: sessionKind }),
      sessionId: sid,
      expiresAt: exp,
      profile,
      agents: ags,
    };
  }
}

function claimsOf({ userId, kind, sessionId, tokenVersion, agents }: Caller): TokenClaims {
  const agt = kind === 'agent_session' || undefined;
  return { sub: userId, sid: sessionId, agt, ver: tokenVersion || undefined, ags: agents };
}
