import type { Readable } from 'node:stream';
import OpenAI, { APIError } from 'openai';
import { type Dispatcher, request } from 'undici';
import type { Outbound } from '#outbound';
import { type Connection, REDIRECTED } from './connection.js';

const MAX_ERROR_BYTES = 65_536;
// The SDK's others describe this machine to the provider.
const SENT_HEADERS = ['accept', 'authorization', 'content-type', 'user-agent'];

/** A 2xx response whose body is still on the socket. */
export class OpenResponse extends Response {
  constructor(
    readonly incoming: Readable,
    readonly contentType: string,
  ) {
    super();
  }
}

/** The SDK with nothing read from the environment, and with no retries, timeouts or logs of its own. */
export class SdkClient extends OpenAI {
  private readonly dispatcher: Dispatcher;
  private readonly ownHeaders: Record<string, string>;

  constructor({ baseUrl, apiKey, headers }: Connection, outbound: Outbound) {
    const { origin, pathname, searchParams } = new URL(baseUrl);
    super({
      baseURL: origin + pathname,
      defaultQuery: Object.fromEntries(searchParams),
      // The SDK insists on a key. The header below keeps this stand-in off the wire.
      apiKey: apiKey || 'none',
      adminAPIKey: null,
      organization: null,
      project: null,
      webhookSecret: null,
      logLevel: 'off',
      maxRetries: 0,
    });
    // Set afterwards, because the constructor mixes in OPENAI_CUSTOM_HEADERS.
    this._options.defaultHeaders = apiKey ? undefined : { Authorization: null };
    this.dispatcher = outbound.dispatcherFor(new URL(baseUrl));
    this.ownHeaders = Object.fromEntries(new Headers(headers));
  }

  /** The caller's signal is the only timeout. */
  override fetchWithTimeout(url: string | URL | Request, init: RequestInit | undefined): Promise<Response> {
    return send(this.dispatcher, url as string, this.ownHeaders, init);
  }

  /** Keeps the whole body. The SDK keeps only its `error` field, which not every provider has. */
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return new APIError(status, body ?? { message: text || 'No reason given.' }, text, headers);
  }
}

/**
 * Stands in for fetch, which costs several promises a chunk. It follows no redirect, so a prompt goes only where it
 * was addressed.
 */
async function send(
  dispatcher: Dispatcher,
  url: string,
  ownHeaders: Record<string, string>,
  init: RequestInit = {},
): Promise<Response> {
  const sdkHeaders = [...(init.headers as Headers)].filter(([name]) => SENT_HEADERS.includes(name));
  const {
    statusCode: status,
    headers,
    body,
  } = await request(url, {
    dispatcher,
    method: 'POST',
    headers: { ...Object.fromEntries(sdkHeaders), ...ownHeaders },
    body: init.body as string,
    signal: init.signal,
  });
  if (status < 300) return new OpenResponse(body, String(headers['content-type']));

  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_ERROR_BYTES) break;
  }
  const text = status < 400 ? REDIRECTED : Buffer.concat(chunks).toString();
  return new Response(text, { status, headers: headers as Record<string, string> });
}
