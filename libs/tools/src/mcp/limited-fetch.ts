import type { Outbound } from '#outbound';
import { describeFetchFailure } from '../fetch-text.js';
import { MAX_MESSAGE_BYTES, TOO_LARGE } from './limits.js';

interface BodyWatch {
  /** The body is over. There is a cause if it broke off or passed the limit. */
  onEnd: (cause?: Error) => void;
  /** The bytes of the message that is being read. A stream of many messages sets it back after each. */
  count?: { bytes: number };
}

/** Every HTTP request to an MCP server is made here. */
export async function limitedFetch(
  outbound: Outbound,
  url: string | URL,
  init: RequestInit,
  watch: BodyWatch,
): Promise<Response> {
  const { onEnd, count = { bytes: 0 } } = watch;
  const response = await outbound.fetch(url, init);
  if (!response.body) {
    onEnd();
    return response;
  }
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller): void {
      count.bytes += chunk.length;
      if (count.bytes > MAX_MESSAGE_BYTES) throw new Error(TOO_LARGE);
      controller.enqueue(chunk);
    },
  });
  response.body.pipeTo(writable).then(
    () => onEnd(),
    (error?: Error) => {
      // With no error, it is the SDK that had no use for the body.
      if (!error || init.signal?.aborted) return onEnd();
      onEnd(error.message === TOO_LARGE ? error : new Error(describeFetchFailure(error)));
    },
  );
  return new Response(readable, response);
}
