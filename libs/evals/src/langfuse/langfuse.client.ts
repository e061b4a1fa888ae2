import type { Config } from '#config';
import { messageOf, StartError, wait, withDeadline } from '#core';
import type { Outbound } from '#outbound';
import { langfuseAuthorization } from '#telemetry';

const TIMEOUT_SECONDS = 30;
const MAX_ATTEMPTS = 5;
const MAX_WAIT_SECONDS = 60;

/** Langfuse's public API. It waits out a rate limit, and its errors hold nothing of the response's body. */
export class LangfuseClient {
  private readonly baseUrl: string;
  private readonly authorization: string;

  constructor(
    { env }: Config,
    private readonly outbound: Outbound,
  ) {
    if (!env.LANGFUSE_PUBLIC_KEY || !env.LANGFUSE_SECRET_KEY)
      throw new StartError('Reading from Langfuse needs LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY.');
    this.baseUrl = `${env.LANGFUSE_HOST.replace(/\/+$/, '')}/api/public`;
    this.authorization = langfuseAuthorization(env);
  }

  /** Undefined if the response is not JSON. */
  async get(path: string, query: Record<string, string>, signal: AbortSignal): Promise<unknown> {
    const response = await this.send(`${path}?${new URLSearchParams(query).toString()}`, undefined, signal);
    return response.json().catch(() => undefined);
  }

  async post(path: string, body: object, signal: AbortSignal): Promise<void> {
    await (await this.send(path, JSON.stringify(body), signal)).body?.cancel();
  }

  private async send(path: string, body: string | undefined, signal: AbortSignal): Promise<Response> {
    for (let attempt = 1; ; attempt++) {
      const response = await this.outbound
        .fetch(this.baseUrl + path, {
          method: body ? 'POST' : 'GET',
          headers: { authorization: this.authorization, ...(body && { 'content-type': 'application/json' }) },
          body,
          redirect: 'manual',
          signal: withDeadline(signal, TIMEOUT_SECONDS),
        })
        .catch((error: Error) => {
          signal.throwIfAborted();
          throw new StartError(
            `Can't reach Langfuse (${messageOf(error.cause ?? error)}). Check LANGFUSE_BASE_URL or LANGFUSE_HOST.`,
          );
        });
      if (response.ok) return response;
      await response.body?.cancel();
      if (response.status !== 429 || attempt === MAX_ATTEMPTS) throw refusal(response.status);
      const seconds = Number(response.headers.get('retry-after')) || attempt;
      await wait(Math.min(seconds, MAX_WAIT_SECONDS) * 1000, signal);
    }
  }
}

function refusal(status: number): StartError {
  const advice: Record<number, string> = {
    401: ' Check LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY, and that LANGFUSE_BASE_URL or LANGFUSE_HOST is their region.',
    404: ' Check LANGFUSE_BASE_URL or LANGFUSE_HOST. A self-hosted Langfuse must be version 4 or later.',
  };
  return new StartError(`Langfuse answered ${status}.${advice[status] ?? ''}`);
}
