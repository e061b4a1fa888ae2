import { applyDecorators, createParamDecorator, type ExecutionContext, SetMetadata } from '@nestjs/common';
import { ApiBearerAuth, ApiOAuth2 } from '@nestjs/swagger';
import type { Request } from 'express';
import type { Caller } from '#auth';
import { ApiErrors } from '../http/error.dto.js';

export const ACCESS = Symbol('access');

/** `user` is a login token or an API key. A `ticket` is that of the run in the path. */
export type Credential = 'none' | 'user' | 'session' | 'ticket';

/** What opens a route. One that declares nothing needs a user. */
export const Accepts = (...credentials: Credential[]): MethodDecorator & ClassDecorator =>
  SetMetadata(ACCESS, credentials);

export const Public = (): MethodDecorator => Accepts('none');

/** Documents that a route takes a token. */
export const ApiToken = (): MethodDecorator & ClassDecorator =>
  applyDecorators(ApiBearerAuth(), ApiOAuth2([]), ApiErrors(401, 403, 429));

export const callerOf = (request: Request): Caller | undefined => request.user as Caller | undefined;

export const CurrentCaller = createParamDecorator((_: unknown, context: ExecutionContext) =>
  callerOf(context.switchToHttp().getRequest()),
);
