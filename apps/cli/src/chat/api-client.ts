import { messageOf, StartError } from '#errors';
import { Outbound, proxiesIn } from '#outbound';
import { printable } from './printable.js';

const REQUEST_SECONDS = 30;

/** A request that failed. `status` is unset if no answer came. */
export class ApiError extends StartError {
  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(printable(message));
  }
}

/** The public HTTP API, as one caller. */
export class ApiClient {
  private readonly outbound = new Outbound(proxiesIn(process.env));

  constructor(
    readonly url: string,
    private readonly token?: string,
  ) {}

  async send<T>(method: string, path: string, body?: object, seconds: number = REQUEST_SECONDS): Promise<T> {
    const isJson = body && !(body instanceof URLSearchParams);
    const response = await this.open(path, {
      method,
      headers: isJson ? { 'Content-Type': 'application/json' } : {},
      body: isJson ? JSON.stringify(body) : body,
      signal: AbortSignal.timeout(seconds * 1000),
    });
    if (response.status === 204) return undefined as T;
    return response.json().catch(() => Promise.reject(this.stranger(response))) as Promise<T>;
  }

  /** Gives a 2xx response, unread. It follows no redirect, which could take a password elsewhere. */
  async open(
    path: string,
    init: Omit<RequestInit, 'headers'> & { headers: Record<string, string> },
  ): Promise<Response> {
    const headers = { ...init.headers, ...(this.token && { Authorization: `Bearer ${this.token}` }) };
    const response = await this.outbound
      .fetch(this.url + path, { ...init, headers, redirect: 'manual' })
      .catch((error: Error) => {
        const cause = messageOf(error.cause ?? error);
        throw new ApiError(`Can't reach ${this.url} (${cause}). Start the server, or give its address with --url.`);
      });
    if (response.ok) return response;
    const body = (await response.json().catch(() => null)) as { error?: { message?: unknown } } | null;
    const message = body?.error?.message;
    throw typeof message === 'string' ? new ApiError(message, response.status) : this.stranger(response);
  }

  private stranger({ status }: Response): ApiError {
    return new ApiError(`${this.url} answered ${status}, and not as AgentCore does. Check --url.`, status);
  }
}
