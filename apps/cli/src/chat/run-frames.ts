import { setTimeout as sleep } from 'node:timers/promises';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { RunStatus, Step } from '#runs';
import { type ApiClient, ApiError } from './api-client.js';

/** Three times the longest gap between the server's heartbeats. */
const SILENCE_MS = 45_000;
const RETRY_MS = 1000;
const MAX_RETRIES = 60;

export type Frame =
  | { event: 'content_delta'; data: { delta: string } }
  | { event: 'tool_call_delta' | 'reconnecting' }
  | { event: 'done'; data: { status: RunStatus } }
  | { event: Step['step_type']; data: Step };

/** A run's stream from its start to `done`, each frame once however often the connection is lost. */
export async function* framesOf(api: ApiClient, runId: string, stop: AbortSignal): AsyncGenerator<Frame, void, void> {
  let lastId: string | undefined;
  let retries = 0;
  while (!stop.aborted) {
    const connection = new AbortController();
    const hangUp = (): void => connection.abort();
    const silence = setTimeout(hangUp, SILENCE_MS);
    const heard = (): void => {
      silence.refresh();
      retries = 0;
    };
    stop.addEventListener('abort', hangUp);
    try {
      const headers: Record<string, string> = lastId ? { 'Last-Event-ID': lastId } : {};
      const { body } = await api.open(`/runs/${runId}/stream`, { headers, signal: connection.signal });
      const parser = new EventSourceParserStream({ onComment: heard });
      for await (const { id, event, data } of body?.pipeThrough(new TextDecoderStream()).pipeThrough(parser) ?? []) {
        heard();
        if (!event || event === 'error') continue;
        yield { event, data: JSON.parse(data) as unknown } as Frame;
        if (event === 'done') return;
        lastId = id;
      }
    } catch (error) {
      const { status = 500 } = error as ApiError;
      if (status < 500 && status !== 429) throw error;
    } finally {
      clearTimeout(silence);
      stop.removeEventListener('abort', hangUp);
      hangUp();
    }
    if (stop.aborted) return;
    if (retries === MAX_RETRIES) throw new ApiError(`Lost ${api.url}. The run goes on, and --session finds it again.`);
    if (retries++ === 0) yield { event: 'reconnecting' };
    await sleep(RETRY_MS, undefined, { signal: stop }).catch(() => undefined);
  }
}
