import { Injectable } from '@nestjs/common';
import { PassportStrategy } from '@nestjs/passport';
import passport from 'passport';
import { Strategy } from 'passport-jwt';
import type { Caller } from '../caller.js';
import { SigningKey } from '../signing-key.js';
import { API_AUDIENCE, type TokenClaims, Tokens } from '../tokens.js';
import { bearerOf } from './credential.strategy.js';

/** A bearer token that this server signed. */
@Injectable()
export class JwtStrategy extends PassportStrategy(Strategy) {
  constructor(
    key: SigningKey,
    private readonly tokens: Tokens,
  ) {
    super({
      jwtFromRequest: bearerOf,
      // Passed on to jsonwebtoken, which takes a key object although these types don't say so.
      secretOrKey: key.value as unknown as Buffer,
      algorithms: ['HS256'],
      audience: API_AUDIENCE,
    });
  }

  validate(claims: TokenClaims): Promise<Caller> {
    return this.tokens.callerOf(claims);
  }

  /** Nest would otherwise register this as "jwt" for the whole process. */
  getPassportInstance(): passport.Authenticator {
    return new passport.Authenticator();
  }
}
