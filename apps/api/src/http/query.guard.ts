import { type CanActivate, type ExecutionContext, Injectable, SetMetadata, type Type } from '@nestjs/common';
import { PARAMTYPES_METADATA, ROUTE_ARGS_METADATA } from '@nestjs/common/constants.js';
import { RouteParamtypes } from '@nestjs/common/enums/route-paramtypes.enum.js';
import { Reflector } from '@nestjs/core';
import type { Request } from 'express';
import { ACCESS, type Admitted } from '../auth/access.js';
import { declaredFieldsOf, refusalOf, unknownAmong } from './input.pipe.js';

const FOREIGN = Symbol('foreign');

/** For a route of somebody else's protocol, whose clients add parameters of their own. */
export const Foreign = (): MethodDecorator & ClassDecorator => SetMetadata(FOREIGN, true);

/** Refuses a parameter that its route does not declare. A misspelt filter would otherwise give the whole list. */
@Injectable()
export class QueryGuard implements CanActivate {
  constructor(private readonly reflector: Reflector) {}

  canActivate(context: ExecutionContext): boolean {
    // From the address, since a host may put its own route's parameters in `query`.
    const [, query] = context
      .switchToHttp()
      .getRequest<Request>()
      .url.split(/\?(.*)/s);
    const targets = [context.getHandler(), context.getClass()];
    if (!query || this.reflector.getAllAndOverride(FOREIGN, targets)) return true;
    const declared = declaredFieldsOf(queryDtoOf(context));
    if (this.reflector.getAllAndOverride<Admitted[] | undefined>(ACCESS, targets)?.includes('ticket'))
      declared.add('ticket');
    const problems = unknownAmong([...new Set(new URLSearchParams(query).keys())], declared);
    if (problems.length) throw refusalOf(problems);
    return true;
  }
}

function queryDtoOf(context: ExecutionContext): Type<object> {
  const [controller, { name }] = [context.getClass(), context.getHandler()];
  const parameters = (Reflect.getMetadata(ROUTE_ARGS_METADATA, controller, name) ?? {}) as Record<
    string,
    { index: number }
  >;
  const [, query] = Object.entries(parameters).find(([key]) => key.startsWith(`${RouteParamtypes.QUERY}:`)) ?? [];
  const types = Reflect.getMetadata(PARAMTYPES_METADATA, controller.prototype as object, name) as Type<object>[];
  return (query && types[query.index]) ?? Object;
}
