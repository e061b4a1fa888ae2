import { type IncomingMessage, request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import OpenAI, { APIError } from 'openai';

const MAX_ERROR_CHARACTERS = 65_536;
// The SDK's others describe this machine to the provider.
const SENT_HEADERS = ['accept', 'authorization', 'content-type', 'user-agent'];

/** A 2xx response whose body is still on the socket. */
export class OpenResponse extends Response {
  constructor(readonly incoming: IncomingMessage) {
    super();
  }
}

/** The SDK with nothing read from the environment, and with no retries, timeouts or logs of its own. */
export class SdkClient extends OpenAI {
  constructor(baseUrl: string, apiKey: string | undefined) {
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
  }

  /** The caller's signal is the only timeout. */
  override fetchWithTimeout(url: string | URL | Request, init: RequestInit | undefined): Promise<Response> {
    return send(url as string, init);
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
 * Stands in for Node's fetch, which gives up after 300 s of silence whatever the settings say, and
 * costs several promises a chunk. It follows no redirect, so a prompt goes only where it was addressed.
 */
async function send(url: string, { method, headers, body, signal }: RequestInit = {}): Promise<Response> {
  const incoming = await new Promise<IncomingMessage>((resolve, reject) => {
    const request = url.startsWith('https:') ? httpsRequest : httpRequest;
    const sent = SENT_HEADERS.map((name) => [name, (headers as Headers).get(name)] as const).filter(
      ([, value]) => value,
    );
    const options = {
      method,
      headers: Object.fromEntries(sent) as Record<string, string>,
      signal: signal ?? undefined,
    };
    request(url, options, resolve).on('error', reject).end(body);
  });
  incoming.setEncoding('utf8');
  const status = incoming.statusCode ?? 500;
  if (status < 300) return new OpenResponse(incoming);

  let text = '';
  for await (const chunk of incoming) {
    text += chunk as string;
    if (text.length > MAX_ERROR_CHARACTERS) break;
  }
  if (status < 400) text = 'The server redirects. Set the base URL to the final address.';
  return new Response(text, { status, headers: incoming.headers as Record<string, string> });
}
