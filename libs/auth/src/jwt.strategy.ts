import { Injectable } from '@nestjs/common';
import { PassportStrategy } from '@nestjs/passport';
import { ExtractJwt, Strategy } from 'passport-jwt';
import { Accounts } from './accounts.js';
import type { Caller } from './caller.js';
import { SigningKey } from './signing-key.js';
import { API_AUDIENCE, type TokenClaims } from './tokens.js';

@Injectable()
export class JwtStrategy extends PassportStrategy(Strategy) {
  constructor(
    key: SigningKey,
    private readonly accounts: Accounts,
  ) {
    super({
      jwtFromRequest: ExtractJwt.fromAuthHeaderAsBearerToken(),
      // Passed on to jsonwebtoken, which takes a key object although these types don't say so.
      secretOrKey: key.value as unknown as Buffer,
      algorithms: ['HS256'],
      audience: API_AUDIENCE,
    });
  }

  async validate({ sub, sid, exp }: TokenClaims): Promise<Caller> {
    return { userId: (await this.accounts.get(sub)).id, sessionId: sid, expiresAt: exp };
  }
}
