import { createAnthropic } from '@ai-sdk/anthropic';
import type { SdkLanguageModel } from '#config';
import type { Outbound } from '#outbound';
import { type Connection, REDIRECTED } from '../http/connection.js';

/** A model at a server with Anthropic's Messages API. Nothing is read from the environment. */
export function anthropicModel(name: string, connection: Connection, outbound: Outbound): SdkLanguageModel {
  const { baseUrl, apiKey, extraBody } = connection;
  const { origin, pathname, search } = new URL(baseUrl);
  const provider = createAnthropic({
    baseURL: origin + pathname,
    // The SDK insists on a key.
    apiKey: apiKey || 'none',
    fetch: async (url, init) => {
      const body = extraBody ? JSON.stringify({ ...JSON.parse(init?.body as string), ...extraBody }) : init?.body;
      // A prompt goes only where it was addressed.
      const response = await outbound.fetch(`${url as string}${search}`, { ...init, body, redirect: 'manual' });
      if (response.status < 300 || response.status >= 400) return response;
      await response.body?.cancel();
      return new Response(REDIRECTED, { status: response.status });
    },
  });
  return provider(name);
}
