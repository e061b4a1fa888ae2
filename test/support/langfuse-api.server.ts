import type { ServerResponse } from 'node:http';
import type { Json } from './json.js';
import { LoopbackServer, type Received, sendJson } from './loopback.server.js';

const KEYS = { LANGFUSE_PUBLIC_KEY: 'pk-lf-stand-in', LANGFUSE_SECRET_KEY: 'sk-lf-stand-in' };
const PAGE_SIZE = 2;

/** Langfuse's routes for reading observations, two to a page, and for saving scores. */
export class LangfuseApiServer extends LoopbackServer {
  /** Newest first. */
  observations: Json[] = [];
  scores: Json[] = [];
  requests: Received[] = [];
  /** Gives a status with which to refuse a request. */
  refuse?: (request: Received) => number | undefined;

  get settings(): Record<string, string> {
    return { ...KEYS, LANGFUSE_HOST: this.url };
  }

  reset(): void {
    Object.assign(this, { observations: [], scores: [], requests: [], refuse: undefined });
  }

  protected async handle(request: Received, response: ServerResponse): Promise<void> {
    this.requests.push(request);
    const isKnown = request.headers.authorization === `Basic ${btoa(Object.values(KEYS).join(':'))}`;
    const refusal = isKnown ? this.refuse?.(request) : 401;
    if (refusal) return sendJson(response, refusal, { message: 'Refused.' }, { 'retry-after': '0.01' });
    const route = `${request.method} ${request.path}`;
    if (route === 'GET /api/public/v2/observations') return sendJson(response, 200, this.page(request.query));
    if (route !== 'POST /api/public/scores') throw new Error(`Langfuse was not meant to get ${route}.`);
    sendJson(response, 200, { id: String(this.scores.push(request.body)) });
  }

  private page({ isRootObservation, traceId, type, fromStartTime, fields, cursor }: Received['query']): Json {
    const matches = this.observations
      .filter((found) => isRootObservation !== 'true' || !found.parentObservationId)
      .filter((found) => (!traceId || found.traceId === traceId) && (!type || found.type === type))
      .filter((found) => !fromStartTime || found.startTime >= fromStartTime)
      .map((found) => (fields?.split(',').includes('io') ? found : { ...found, input: undefined, output: undefined }));
    const start = cursor ? JSON.parse(atob(cursor)).start : 0;
    const end = start + PAGE_SIZE;
    return {
      data: matches.slice(start, end),
      meta: end < matches.length ? { cursor: btoa(JSON.stringify({ start: end })) } : {},
    };
  }
}
