import { AgentCoreError } from './error.js';
import type { ErrorDto } from './server.types.js';

type Token = string | null | undefined;

/** What `new AgentCore` is given. */
export interface ClientOptions {
  /** The server's address, with its path if it has one. In a browser it may be relative. */
  url: string;
  /** A token or an API key. A function is asked before each request, so that a stream outlives a token. */
  token?: Token | (() => Token | Promise<Token>);
  /** In place of the global `fetch`, such as for a proxy. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** Ends every request and stream of this client, which then throw its reason. */
  signal?: AbortSignal;
}

/** A page of a list. */
export interface Page<Item> {
  items: Item[];
  /** The `cursor` that gives the next page. Unset on the last. */
  next?: string;
}

/** A path's segments, such as `['runs', id, 'status']`. Each is percent-encoded. */
export type Path = string[];

type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

interface RequestParts {
  query?: object;
  /** Sent as JSON, unless it is a form. */
  body?: object;
  headers?: Record<string, string | undefined>;
  /** In place of the client's own. */
  signal?: AbortSignal;
}

/** Makes one request, and turns each way in which it can fail into an `AgentCoreError`. It never tries again. */
export class Transport {
  private readonly url: string;
  readonly signal?: AbortSignal;
  // Private at run time too, so that logging a client shows no token.
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    this.url = absoluteUrl(options.url);
    this.signal = options.signal;
    this.#options = options;
  }

  get<Result>(path: Path, query?: object): Promise<Result> {
    return this.send('GET', path, { query });
  }

  async send<Result>(method: Method, path: Path, parts?: RequestParts): Promise<Result> {
    const response = await this.open(method, path, parts);
    return (response.status === 204 ? undefined : await this.readJson(response)) as Result;
  }

  async list<Item>(path: Path, query?: object): Promise<Page<Item>> {
    const response = await this.open('GET', path, { query });
    const nextQuery = /<[^>?]*\?([^>]*)>; *rel="next"/.exec(response.headers.get('Link') ?? '')?.[1];
    const next = new URLSearchParams(nextQuery).get('cursor') ?? undefined;
    return { items: (await this.readJson(response)) as Item[], next };
  }

  /** Gives a 2xx response, unread. It follows no redirect, which could take a password elsewhere. */
  async open(method: Method, path: Path, parts: RequestParts = {}): Promise<Response> {
    const { query = {}, body, signal = this.signal } = parts;
    const { fetch = globalThis.fetch } = this.#options;
    const search = new URLSearchParams(givenEntries(query)).toString();
    const url = `${this.url}/${path.map(encodeSegment).join('/')}${search && `?${search}`}`;
    const isForm = body instanceof URLSearchParams || body instanceof FormData;
    const headers = checkedHeaders({
      Authorization: await this.authorization(),
      'Content-Type': body && !isForm ? 'application/json' : undefined,
      ...parts.headers,
    });
    const init = { method, headers, body: isForm ? body : JSON.stringify(body), signal, redirect: 'manual' as const };
    const response = await fetch(url, init).catch((cause: unknown) => this.failUnreachable(cause));
    if (response.ok) return response;
    const { error } = Object(await this.readJson(response)) as Partial<ErrorDto>;
    if (typeof error?.code !== 'string') throw this.unexpected(response);
    throw new AgentCoreError({ ...error, status: response.status });
  }

  /** For a connection that failed. If the caller ended it, they get their own reason. */
  failUnreachable(cause: unknown): never {
    this.signal?.throwIfAborted();
    // From the caller's own `fetch`, which knows better.
    if (cause instanceof AgentCoreError) throw cause;
    throw new AgentCoreError(
      { status: 0, code: 'unreachable', message: `Can't reach the server at ${this.url}.` },
      { cause },
    );
  }

  /** For an answer from something else, such as a proxy's error page. */
  unexpected({ status }: Response): AgentCoreError {
    const message = `${this.url} answered ${status}, and not as AgentCore does.`;
    return new AgentCoreError({ status, code: 'unexpected_response', message });
  }

  private async readJson(response: Response): Promise<unknown> {
    const text = await response.text().catch((cause: unknown) => this.failUnreachable(cause));
    try {
      return JSON.parse(text);
    } catch {
      throw this.unexpected(response);
    }
  }

  private async authorization(): Promise<string | undefined> {
    const { token } = this.#options;
    const value = typeof token === 'function' ? await token() : token;
    return value ? `Bearer ${value.trim()}` : undefined;
  }
}

function invalidArgument(message: string): AgentCoreError {
  return new AgentCoreError({ status: 0, code: 'invalid_argument', message });
}

function absoluteUrl(text: string): string {
  const page = (globalThis as { location?: { href: string } }).location?.href;
  const url = typeof text === 'string' && URL.canParse(text, page) ? new URL(text, page) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw invalidArgument('url must be an http:// or https:// address without a user name or password.');
  return url.origin + url.pathname.replace(/\/+$/, '');
}

/** A URL resolves dots however they are encoded, so such an id would name another route. */
function encodeSegment(segment: string): string {
  if (/^\.{0,2}$/.test(segment ?? '')) throw invalidArgument('An id must not be empty, "." or "..".');
  return encodeURIComponent(segment);
}

function givenEntries(values: object): [string, string][] {
  return Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
}

/** The complaint of `fetch` would quote the value, which may be a token. */
function checkedHeaders(headers: Record<string, string | undefined>): Record<string, string> {
  const entries = givenEntries(headers);
  const [name] = entries.find(([, value]) => /[^\x20-\x7e]/.test(value)) ?? [];
  if (name) throw invalidArgument(`The ${name} header can hold only printable ASCII characters.`);
  return Object.fromEntries(entries);
}
