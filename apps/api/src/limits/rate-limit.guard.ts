import { type CanActivate, type ExecutionContext, Injectable, SetMetadata } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { Request } from 'express';
import { Config } from '#config';
import { limitReached } from '#core';
import { RateCounters } from '#platform';
import { callerOf } from '../auth/access.js';

const RATE_LIMIT = Symbol('rate limit');
const BY_ADDRESS = Symbol('by address');

type Setting = 'RATE_LIMIT_RUNS' | 'RATE_LIMIT_AUTH' | 'RATE_LIMIT_DEFAULT';

/** Counts a route under this setting in place of `RATE_LIMIT_DEFAULT`. */
export const LimitedBy = (setting: Setting): MethodDecorator => SetMetadata(RATE_LIMIT, setting);

/** For a route that takes no token, and so has no user to count. */
export const LimitedByAddress = (): MethodDecorator => SetMetadata(BY_ADDRESS, true);

/** Runs after the access guard: logins and callbacks are counted by address, and everything else by user. */
@Injectable()
export class RateLimitGuard implements CanActivate {
  /** A request for a streamed completion passes the guards twice. */
  private readonly counted = new WeakSet<Request>();

  constructor(
    private readonly reflector: Reflector,
    private readonly counters: RateCounters,
    private readonly config: Config,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    if (!this.config.env.RATE_LIMIT_ENABLED) return true;
    const request = context.switchToHttp().getRequest<Request>();
    if (this.counted.has(request)) return true;
    this.counted.add(request);
    const setting = this.reflector.get<Setting | undefined>(RATE_LIMIT, context.getHandler()) ?? 'RATE_LIMIT_DEFAULT';
    const isByAddress = setting === 'RATE_LIMIT_AUTH' || this.reflector.get<boolean>(BY_ADDRESS, context.getHandler());
    const subject = isByAddress ? request.ip : callerOf(request)?.userId;
    const limit = this.config.env[setting];
    const wait = subject && (await this.counters.take(`${setting}:${subject}`, limit));
    if (wait) throw limitReached('rate_limited', `Over the limit of ${limit} a minute (${setting}).`, wait);
    return true;
  }
}
