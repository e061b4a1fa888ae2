import { AttemptError } from '../attempt.error.js';
import type { Limits } from '../model.port.js';

/**
 * Runs one request within an attempt's time. `work` must end when its signal aborts, and calls `onActivity` whenever
 * the server is heard. Rejects with an AttemptError for a timeout, or with the reason of the caller's signal.
 */
export async function withTimeouts(
  idleSeconds: number,
  { signal, deadline }: Limits,
  work: (signal: AbortSignal, onActivity: () => void) => Promise<void>,
): Promise<void> {
  signal.throwIfAborted();
  const request = new AbortController();
  const abort = (): void => request.abort();
  const idle = setTimeout(() => {
    request.abort(new AttemptError('idle_timeout', `Silent for ${idleSeconds} s (LLM_IDLE_TIMEOUT).`));
  }, idleSeconds * 1000);
  const total = setTimeout(
    () => request.abort(new AttemptError('total_timeout', 'No whole reply within LLM_TOTAL_TIMEOUT.')),
    Math.max(1, Math.ceil(deadline - performance.now())),
  );
  signal.addEventListener('abort', abort);
  try {
    await work(request.signal, () => idle.refresh());
    request.signal.throwIfAborted();
  } catch (error) {
    signal.throwIfAborted();
    request.signal.throwIfAborted();
    throw error;
  } finally {
    clearTimeout(idle);
    clearTimeout(total);
    signal.removeEventListener('abort', abort);
  }
}
