import { type CanActivate, type ExecutionContext, Injectable, SetMetadata } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { Request } from 'express';
import { callerOf } from '../auth/access.js';
import { RateLimits, type RateSetting } from './rate-limits.js';

const RATE_LIMIT = Symbol('rate limit');
const BY_ADDRESS = Symbol('by address');

/** Counts a route under this setting in place of `RATE_LIMIT_DEFAULT`. */
export const LimitedBy = (setting: RateSetting): MethodDecorator => SetMetadata(RATE_LIMIT, setting);

/** For a route that takes no token, and so has no user to count. */
export const LimitedByAddress = (): MethodDecorator => SetMetadata(BY_ADDRESS, true);

/** Runs after the access guard: logins and callbacks are counted by address, and everything else by user. */
@Injectable()
export class RateLimitGuard implements CanActivate {
  /** A request for a streamed completion passes the guards twice. */
  private readonly counted = new WeakSet<Request>();

  constructor(
    private readonly reflector: Reflector,
    private readonly limits: RateLimits,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const request = context.switchToHttp().getRequest<Request>();
    if (this.counted.has(request)) return true;
    this.counted.add(request);
    const setting =
      this.reflector.get<RateSetting | undefined>(RATE_LIMIT, context.getHandler()) ?? 'RATE_LIMIT_DEFAULT';
    const isByAddress = setting === 'RATE_LIMIT_AUTH' || this.reflector.get<boolean>(BY_ADDRESS, context.getHandler());
    await this.limits.count(setting, isByAddress ? request.ip : callerOf(request)?.userId);
    return true;
  }
}
