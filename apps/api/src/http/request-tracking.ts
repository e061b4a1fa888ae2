import type { INestApplicationContext } from '@nestjs/common';
import type { RequestHandler } from 'express';
import { Config } from '#config';
import { Log, Metrics, Profile } from '#telemetry';
import { RequestProfiler } from '../telemetry/request-profiler.js';
import { assignRequestId } from './request-id.js';

const PROBES = ['/health', '/metrics'];
/** nginx's status for a client that left before it was answered. */
const CLIENT_LEFT = 499;

/** Gives each request an id, and logs, counts and profiles it. Only its route's pattern is kept: a path may hold an end user's id, and a query a ticket. */
export function trackRequests(app: INestApplicationContext): RequestHandler {
  const log = app.get(Log);
  const metrics = app.get(Metrics);
  const { PROFILING_DIR, PROFILING_THRESHOLD_SECONDS } = app.get(Config).env;
  const profiler = PROFILING_DIR ? new RequestProfiler(app, PROFILING_DIR, PROFILING_THRESHOLD_SECONDS) : undefined;

  return (request, response, next) => {
    const startedAt = performance.now();
    const { method, path } = request;
    const request_id = assignRequestId(request, response);
    const profile = profiler && new Profile();
    response.on('close', () => {
      const ms = performance.now() - startedAt;
      const status = response.headersSent ? response.statusCode : CLIENT_LEFT;
      const route = String((request.route as { path: string | RegExp } | undefined)?.path ?? 'unmatched');
      const fields = { request_id, method, route, status, duration_ms: Math.round(ms) };
      log[PROBES.includes(path) ? 'debug' : 'info']('Request', fields);
      metrics.requests.inc({ method, route, status });
      if (String(response.getHeader('Content-Type')).startsWith('text/event-stream')) return;
      metrics.requestSeconds.observe({ method, route }, ms / 1000);
      if (profile) profiler.saveIfSlow(profile, fields);
    });
    if (profile) profiler.follow(profile, next);
    else next();
  };
}
