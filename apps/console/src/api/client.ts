import { token } from './token.js';

export class ApiError extends Error {
  constructor(
    /** 0 if the server gave no answer. */
    readonly status: number,
    message: string,
  ) {
    super(message);
  }

  /** Whether the same request could succeed later. */
  get isPassing(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

interface Options {
  /** Sent as JSON, unless it is a form. */
  body?: object;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** A successful response, or an `ApiError` in the server's own words. A token that has stopped working is dropped. */
export async function request(
  method: string,
  path: string,
  { body, headers, signal }: Options = {},
): Promise<Response> {
  const bearer = token.get();
  const isForm = body instanceof URLSearchParams;
  const response = await fetch(path, {
    method,
    signal,
    body: isForm ? body : JSON.stringify(body),
    headers: {
      ...(body && !isForm && { 'Content-Type': 'application/json' }),
      ...(bearer && { Authorization: `Bearer ${bearer}` }),
      ...headers,
    },
  }).catch(() => {
    throw new ApiError(0, "Can't reach the server.");
  });
  if (response.ok) return response;
  if (response.status === 401 && bearer === token.get()) token.set(null);
  // A proxy's error page is not JSON.
  const { error } = (await response.json().catch(() => ({}))) as { error?: { message: string } };
  throw new ApiError(response.status, error?.message ?? `The server answered ${response.status}.`);
}

async function exchange<T>(method: string, path: string, options?: Options): Promise<T> {
  const response = await request(method, path, options);
  return (response.status === 204 ? undefined : await response.json()) as T;
}

export const api = {
  get: <T>(path: string, signal?: AbortSignal) => exchange<T>('GET', path, { signal }),
  post: <T>(path: string, body: object, headers?: Options['headers']) => exchange<T>('POST', path, { body, headers }),
  patch: <T>(path: string, body: object) => exchange<T>('PATCH', path, { body }),
  delete: (path: string) => exchange<void>('DELETE', path),
};
