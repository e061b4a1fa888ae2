import { randomUUID } from 'node:crypto';
import type { Request, Response } from 'express';

const HEADER = 'X-Request-ID';

/** The caller's own if it is fit for a log, and else a new one. */
export function assignRequestId(request: Request, response: Response): string {
  const given = request.get(HEADER);
  const id = given && /^[\w.-]{1,128}$/.test(given) ? given : randomUUID();
  response.setHeader(HEADER, id);
  return id;
}

export function requestIdOf(response: Response): string {
  return String(response.getHeader(HEADER));
}
