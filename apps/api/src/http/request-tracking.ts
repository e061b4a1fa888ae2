import { randomUUID } from 'node:crypto';
import type { RequestHandler, Response } from 'express';
import type { Log } from '#telemetry';

const HEADER = 'X-Request-ID';

export function requestIdOf(response: Response): string {
  return String(response.getHeader(HEADER));
}

/** Gives each request an id, and logs it when it is over. The query is left out: it may hold a ticket. */
export function trackRequests(log: Log): RequestHandler {
  return (request, response, next) => {
    const startedAt = performance.now();
    const { method, path } = request;
    const given = request.get(HEADER);
    const request_id = given && /^[\w.-]{1,128}$/.test(given) ? given : randomUUID();
    response.setHeader(HEADER, request_id);
    response.on('close', () => {
      const fields = {
        request_id,
        method,
        path,
        status: response.statusCode,
        duration_ms: Math.round(performance.now() - startedAt),
      };
      log[path === '/health' ? 'debug' : 'info']('Request', fields);
    });
    next();
  };
}
