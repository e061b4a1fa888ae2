import { Injectable } from '@nestjs/common';
import type { Request, RequestHandler, Response } from 'express';
import passport from 'passport';
import { Refusal } from '#core';
import type { Caller } from './caller.js';
import { ApiKeyStrategy } from './strategies/api-key.strategy.js';
import { JwksStrategy } from './strategies/jwks.strategy.js';
import { JwtStrategy } from './strategies/jwt.strategy.js';
import { TicketStrategy } from './strategies/ticket.strategy.js';

const HOW_TO_SIGN_IN = 'Send a valid token that has not expired, as "Authorization: Bearer <token>".';

const BEARERS = ['api-key', 'jwt', 'jwks'];

/** Tries each credential's strategy. */
@Injectable()
export class Authenticator {
  /** Not the process's, on which a host may have a "jwt" of its own. */
  private readonly passport = new passport.Authenticator();

  constructor(ticket: TicketStrategy, apiKey: ApiKeyStrategy, jwt: JwtStrategy, jwks: JwksStrategy) {
    // By name, since only then does Passport give each request its own copy of a strategy.
    this.passport.use('ticket', ticket).use('api-key', apiKey).use('jwt', jwt).use('jwks', jwks);
  }

  identify(request: Request, response: Response, takesTicket: boolean): Promise<Caller> {
    const strategies = takesTicket ? ['ticket', ...BEARERS] : BEARERS;
    return new Promise((resolve, reject) => {
      const conclude = (error: Error | null, caller?: Caller | false): void => {
        if (caller) resolve(caller);
        else reject(error ?? new Refusal('unauthenticated', 'invalid_token', HOW_TO_SIGN_IN));
      };
      const authenticate = this.passport.authenticate(strategies, conclude) as RequestHandler;
      void authenticate(request, response, reject);
    });
  }
}
