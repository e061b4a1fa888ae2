import { applyDecorators, createParamDecorator, type ExecutionContext, SetMetadata } from '@nestjs/common';
import { ApiBearerAuth, ApiOAuth2 } from '@nestjs/swagger';
import type { Request } from 'express';
import type { Caller, CallerKind } from '#auth';
import { ApiErrors } from '../http/error.dto.js';

export const ACCESS = Symbol('access');

/** With `ticket`, a caller may also come with the ticket of the run or file in the path. */
export type Admitted = CallerKind | 'anybody' | 'ticket';

/** The team's and tenants'. `admin` by itself is only the team's. */
export const ADMINS: Admitted[] = ['admin', 'tenant_admin'];
export const STAFF: Admitted[] = ['staff', 'tenant_staff', ...ADMINS];
export const TEAM: Admitted[] = ['member', 'staff', 'admin'];
export const ACCOUNTS: Admitted[] = ['member', ...STAFF];
/** Those who have the end user's view and rights. */
export const CUSTOMERS: Admitted[] = ['end_user', 'agent_session'];
export const SESSION_TOKENS: Admitted[] = ['plain_session', 'agent_session'];
export const EVERY_CALLER: Admitted[] = [...ACCOUNTS, 'end_user', ...SESSION_TOKENS];

/** Who may call a route. One that declares nothing is for accounts. */
export const Admits = (...admitted: (Admitted | Admitted[])[]): MethodDecorator & ClassDecorator =>
  SetMetadata(ACCESS, admitted.flat());

export const Public = (): MethodDecorator => Admits('anybody');

/** Documents that a route takes a token. */
export const ApiToken = (): MethodDecorator & ClassDecorator =>
  applyDecorators(ApiBearerAuth(), ApiOAuth2([]), ApiErrors(401, 403, 429));

export const callerOf = (request: Request): Caller | undefined => request.user as Caller | undefined;

export const CurrentCaller = createParamDecorator((_: unknown, context: ExecutionContext) =>
  callerOf(context.switchToHttp().getRequest()),
);
