import { type ExecutionContext, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { AuthGuard } from '@nestjs/passport';
import type { Request } from 'express';
import { Tokens } from '#auth';
import { Refusal } from '#errors';
import { ACCESS, type Access } from './access.js';

/** Guards every route, so a new one is closed until it says otherwise. */
@Injectable()
export class AccessGuard extends AuthGuard('jwt') {
  constructor(
    private readonly reflector: Reflector,
    private readonly tokens: Tokens,
  ) {
    super();
  }

  override async canActivate(context: ExecutionContext): Promise<boolean> {
    const access = this.reflector.get<Access | undefined>(ACCESS, context.getHandler());
    if (access === 'public') return true;
    const request = context.switchToHttp().getRequest<Request<{ id: string }>>();
    const ticket = access === 'ticket' && request.query.ticket;
    if (typeof ticket === 'string') request.user = this.tokens.readTicket(ticket, request.params.id);
    else await super.canActivate(context);
    return true;
  }

  override handleRequest<User>(error: Error | null, user: User | false): User {
    if (error) throw error;
    if (user) return user;
    throw new Refusal(
      'unauthenticated',
      'invalid_token',
      'Send a valid token that has not expired, as "Authorization: Bearer <token>".',
    );
  }
}
