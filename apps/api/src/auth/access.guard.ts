import { type ExecutionContext, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { AuthGuard } from '@nestjs/passport';
import type { Request } from 'express';
import { API_KEY_PREFIX, ApiKeys, Tokens } from '#auth';
import { Refusal } from '#errors';
import { ACCESS, callerOf, type Credential } from './access.js';

const API_KEY = new RegExp(`^Bearer +(${API_KEY_PREFIX}\\S*)$`, 'i');

/** Guards every route, so a new one is closed to all but a user until it says otherwise. */
@Injectable()
export class AccessGuard extends AuthGuard('jwt') {
  constructor(
    private readonly reflector: Reflector,
    private readonly tokens: Tokens,
    private readonly apiKeys: ApiKeys,
  ) {
    super();
  }

  override async canActivate(context: ExecutionContext): Promise<boolean> {
    const accepted = this.reflector.getAllAndOverride<Credential[] | undefined>(ACCESS, [
      context.getHandler(),
      context.getClass(),
    ]) ?? ['user'];
    if (accepted.includes('none')) return true;
    const request = context.switchToHttp().getRequest<Request<{ id: string }>>();
    const ticket = accepted.includes('ticket') && request.query.ticket;
    const key = API_KEY.exec(request.headers.authorization ?? '')?.[1];
    if (typeof ticket === 'string') request.user = this.tokens.readTicket(ticket, request.params.id);
    else if (key) request.user = await this.apiKeys.authenticate(key);
    else await super.canActivate(context);

    const isSessionToken = callerOf(request)?.sessionId !== undefined;
    if (accepted.includes(isSessionToken ? 'session' : 'user')) return true;
    throw new Refusal(
      'forbidden',
      'wrong_scope',
      isSessionToken ? "A session token can't do this." : "This route needs a session's token.",
    );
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
