import { applyDecorators, type CanActivate, type ExecutionContext, UseGuards } from '@nestjs/common';
import type { Request } from 'express';
import { ApiErrors } from './error.dto.js';
import { InputPipe } from './input.pipe.js';

class EmptyQuery {
  static readonly refusesUnknownFields = true;
}

const refuseQuery: CanActivate = {
  canActivate(context: ExecutionContext): boolean {
    const { query } = context.switchToHttp().getRequest<Request>();
    new InputPipe().transform(query, { type: 'query', metatype: EmptyQuery });
    return true;
  },
};

/** For routes that no release had. `?expires_in=60` or `?dry_run=1` would otherwise be ignored in silence. */
export const NoQuery = (): MethodDecorator => applyDecorators(UseGuards(refuseQuery), ApiErrors(422));
