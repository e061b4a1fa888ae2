import type { ServerResponse } from 'node:http';
import type { Json } from './json.js';
import { LoopbackServer, type Received, sendJson } from './loopback.server.js';

export interface OutsideReply {
  status?: number;
  headers?: Record<string, string>;
  /** A string or a Buffer is sent as it is, anything else as JSON. */
  body?: Json;
}

type Handler = (request: Received) => OutsideReply | Promise<OutsideReply>;

export interface Page {
  title: string;
  url: string;
  text: string;
}

/** Where each search service is asked, and how it lists its results. */
export const SEARCH_SERVICES = {
  tavily: { route: 'POST /search', list: asResults },
  searxng: { route: 'GET /search', list: asResults },
  brave: {
    route: 'GET /res/v1/web/search',
    list: (pages: Page[]): Json => ({
      type: 'search',
      web: { results: pages.map(({ title, url, text }) => ({ title, url, description: text })) },
    }),
  },
};

function asResults(pages: Page[]): Json {
  return { results: pages.map(({ title, url, text }) => ({ title, url, content: text })) };
}

/** Plays search services and HTTP tools, and records what they were sent. */
export class OutsideServer extends LoopbackServer {
  readonly requests: Received[] = [];
  private readonly handlers = new Map<string, Handler>();

  /** `route` is a method and a path, such as `POST /invoices`. */
  on(route: string, handler: Handler): void {
    this.handlers.set(route, handler);
  }

  /** Makes every search service find these pages. */
  finds(...pages: Page[]): void {
    for (const { route, list } of Object.values(SEARCH_SERVICES)) this.on(route, () => ({ body: list(pages) }));
  }

  reset(): void {
    this.requests.length = 0;
    this.handlers.clear();
  }

  protected async handle(request: Received, response: ServerResponse): Promise<void> {
    this.requests.push(request);
    const route = `${request.method} ${request.path}`;
    const handler = this.handlers.get(route);
    if (!handler) {
      this.problems.push(`Nothing expected ${route}.`);
      return sendJson(response, 404, { error: 'No such route.' });
    }
    const { status = 200, headers = {}, body = '' } = await handler(request);
    if (typeof body === 'string' || Buffer.isBuffer(body))
      response.writeHead(status, { 'content-type': 'text/plain', ...headers }).end(body);
    else sendJson(response, status, body, headers);
  }
}
