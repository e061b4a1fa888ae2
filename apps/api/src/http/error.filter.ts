import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { Response } from 'express';
import { HookFailure, Refusal, type RefusalKind } from '#core';
import { isOutage, isPoolExhausted } from '#database';
import { Log } from '#telemetry';
import type { ErrorBody, ErrorDto } from './error.dto.js';
import { requestIdOf } from './request-id.js';

export const STATUSES: Record<RefusalKind, number> = {
  unreadable: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  unsupported: 415,
  invalid: 422,
  limited: 429,
  model_failed: 502,
  unavailable: 503,
};

/** The one place where a failure becomes an HTTP status. */
@Catch()
export class ErrorFilter implements ExceptionFilter {
  constructor(private readonly log: Log) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const response = host.switchToHttp().getResponse<Response>();
    const body = errorBody(error, response);
    const { status, request_id } = body;
    if (status >= 500 && !(error instanceof Refusal))
      this.log[status === 500 ? 'error' : 'warn']('A request failed', { request_id, error });
    if (response.headersSent) return void response.destroy();
    if (status === 401) response.setHeader('WWW-Authenticate', 'Bearer');
    const { retry_after = 1 } = (body.details ?? {}) as { retry_after?: number };
    if (status === 429 || status === 503) response.setHeader('Retry-After', retry_after);
    response.status(status).json({ error: body } satisfies ErrorDto);
  }
}

export function errorBody(error: unknown, response: Response): ErrorBody {
  const { details, ...described } = describe(error);
  return { ...described, request_id: requestIdOf(response), details };
}

function describe(error: unknown): Omit<ErrorBody, 'request_id'> {
  if (error instanceof Refusal)
    return { status: STATUSES[error.kind], code: error.code, message: error.message, details: error.details };
  if (error instanceof HookFailure)
    return { status: 500, code: error.code, message: `${error.message} Nothing was stored.` };
  // The router's own: no route, or a path that can't be decoded. Its message repeats the URL, ticket and all.
  if (error instanceof HttpException && error.getStatus() < 500)
    return { status: 404, code: 'not_found', message: 'No such route.' };
  if (isOutage(error)) {
    const cause = isPoolExhausted(error) ? 'Every connection to PostgreSQL is in use' : "Can't reach PostgreSQL";
    return { status: 503, code: 'store_unavailable', message: `${cause}. Try again shortly.` };
  }
  return {
    status: 500,
    code: 'internal_error',
    message: 'The server failed. Its log has the cause, under this request id.',
  };
}
