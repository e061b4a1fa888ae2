import { applyDecorators, createParamDecorator, type ExecutionContext, SetMetadata } from '@nestjs/common';
import { ApiBearerAuth, ApiOAuth2 } from '@nestjs/swagger';
import type { Request } from 'express';
import type { Caller } from '#auth';
import { ApiErrors } from '../http/error.dto.js';

export const ACCESS = Symbol('access');

/** A route that declares nothing needs a user's token. */
export type Access = 'public' | 'ticket';

export const Public = (): MethodDecorator => SetMetadata(ACCESS, 'public' satisfies Access);

/** Also opens to the ticket of the run in the path. */
export const AcceptsTicket = (): MethodDecorator => SetMetadata(ACCESS, 'ticket' satisfies Access);

/** Documents that a route takes a token. */
export const ApiToken = (): MethodDecorator & ClassDecorator =>
  applyDecorators(ApiBearerAuth(), ApiOAuth2([]), ApiErrors(401));

export const callerOf = (request: Request): Caller => request.user as Caller;

export const CurrentCaller = createParamDecorator((_: unknown, context: ExecutionContext) =>
  callerOf(context.switchToHttp().getRequest()),
);
