import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { Request } from 'express';
import { Authenticator, type CallerKind } from '#auth';
import { Refusal } from '#core';
import { ACCESS, ACCOUNTS, type Admitted, SESSION_TOKENS } from './access.js';

/** Guards every route, so a new one is closed to all but accounts until it says otherwise. */
@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly authenticator: Authenticator,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const targets = [context.getHandler(), context.getClass()];
    const admitted = this.reflector.getAllAndOverride<Admitted[] | undefined>(ACCESS, targets) ?? ACCOUNTS;
    if (admitted.includes('anybody')) return true;
    const http = context.switchToHttp();
    const request = http.getRequest<Request>();
    const caller = await this.authenticator.identify(request, http.getResponse(), admitted.includes('ticket'));
    request.user = caller;
    if (admitted.includes(caller.kind)) return true;
    throw new Refusal('forbidden', 'wrong_scope', explain(caller.kind, admitted));
  }
}

function explain(kind: CallerKind, admitted: Admitted[]): string {
  if (SESSION_TOKENS.includes(kind)) return "A session token can't do this.";
  if (kind === 'end_user') return "An end user can't do this.";
  if (kind === 'tenant_admin' || (kind === 'tenant_staff' && !admitted.includes('tenant_admin')))
    return "A tenant's account can't do this.";
  if (!admitted.includes('admin')) return "This route needs a session's token.";
  return `This route needs the role ${admitted.includes('staff') ? 'staff or admin' : 'admin'}.`;
}
