import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { type AgentCoreError, isTemporary } from './error.js';
import { pause } from './pause.js';
import type { Path, Transport } from './transport.js';

/** The server sends at least a comment every 10 s. */
const SILENCE_MS = 30_000;

export interface StreamOptions {
  /** The `id` of the last frame that you have. The stream gives exactly what follows it. */
  after?: string;
  /** Called each time that the stream has connected. */
  onOpen?: () => void;
  /** Called before each new try, with the number of failures since the server was last heard. Throw to give up. */
  onRetry?: (error: AgentCoreError, failures: number) => void;
}

interface Frame {
  id?: string;
  event: string;
  data: unknown;
}

/** Any event stream of the server, until `done`: each frame once, however often the connection is lost. */
export async function* followEvents<Event extends Frame>(
  transport: Transport,
  path: Path,
  { after, onOpen, onRetry }: StreamOptions = {},
): AsyncGenerator<Event, void, void> {
  let lastId = after;
  let failures = 0;
  for (;;) {
    try {
      for await (const messages of readConnection(transport, path, lastId, onOpen)) {
        for (const { id, event, data } of messages) {
          transport.signal?.throwIfAborted();
          // The server sends `error` as it gives up on a connection. Its id is no position.
          if (!event || event === 'error') transport.failUnreachable(new Error(data));
          yield { id, event, data: JSON.parse(data) as unknown } as Event;
          if (event === 'done') return;
          lastId = id ?? lastId;
          failures = 0;
        }
        if (!messages.length) failures = 0;
      }
      return;
    } catch (error) {
      transport.signal?.throwIfAborted();
      if (!isTemporary(error)) throw error;
      failures++;
      onRetry?.(error, failures);
      await pause(failures, transport.signal);
    }
  }
}

/**
 * The whole messages of each chunk of one connection, or none for a heartbeat. It returns only if the server says that
 * nothing follows, and throws however else the connection ends.
 */
async function* readConnection(
  transport: Transport,
  path: Path,
  lastId: string | undefined,
  onOpen: StreamOptions['onOpen'],
): AsyncGenerator<EventSourceMessage[], void, void> {
  const connection = new AbortController();
  const hangUp = (): void => connection.abort();
  // Only while we wait for the server: a slow reader is no silence.
  const unlessSilent = <Result>(waiting: Promise<Result>): Promise<Result> => {
    const timer = setTimeout(hangUp, SILENCE_MS);
    return waiting.finally(() => clearTimeout(timer));
  };
  transport.signal?.throwIfAborted();
  transport.signal?.addEventListener('abort', hangUp);
  try {
    const headers = { Accept: 'text/event-stream', 'Last-Event-ID': lastId };
    const response = await unlessSilent(transport.open('GET', path, { headers, signal: connection.signal }));
    if (response.status === 204) return;
    if (!response.body || !response.headers.get('Content-Type')?.startsWith('text/event-stream'))
      throw transport.unexpected(response);
    onOpen?.();

    const messages: EventSourceMessage[] = [];
    let hasHeartbeat = false;
    const parser = createParser({
      onEvent: (message) => void messages.push(message),
      onComment: () => void (hasHeartbeat = true),
    });
    // Not `for await`, which Safari's streams lack.
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (;;) {
      const chunk = await unlessSilent(reader.read()).catch((cause: unknown) => transport.failUnreachable(cause));
      if (chunk.done) transport.failUnreachable(new Error('The stream was closed before its end.'));
      hasHeartbeat = false;
      parser.feed(chunk.value);
      if (messages.length || hasHeartbeat) yield messages.splice(0);
    }
  } finally {
    transport.signal?.removeEventListener('abort', hangUp);
    hangUp();
  }
}
