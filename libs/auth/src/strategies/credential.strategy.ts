import type { Request } from 'express';
import type { Strategy, StrategyCreatedStatic } from 'passport';
import { ExtractJwt } from 'passport-jwt';
import type { Caller } from '../caller.js';

export const bearerOf: (request: Request) => string | null = ExtractJwt.fromAuthHeaderAsBearerToken();

/** A Passport strategy for one kind of credential. */
export abstract class CredentialStrategy implements Strategy {
  // Passport adds these for each request.
  declare success: StrategyCreatedStatic['success'];
  declare fail: StrategyCreatedStatic['fail'];
  declare error: StrategyCreatedStatic['error'];

  /** Gives nothing if the request has no credential of this kind, and throws if it has a bad one. */
  abstract identify(request: Request): Promise<Caller> | undefined;

  authenticate(request: Request): void {
    const identified = this.identify(request);
    if (!identified) return this.fail();
    identified.then(
      (caller) => this.success(caller),
      (error: unknown) => this.error(error),
    );
  }
}
