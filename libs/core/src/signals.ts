import { setTimeout as sleep } from 'node:timers/promises';

/** Waits for `work`, or throws the signal's reason. The work itself goes on, so it must be safe to abandon. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(signal.reason as Error);
    if (signal.aborted) giveUp();
    signal.addEventListener('abort', giveUp, { once: true });
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}

/**
 * Aborts with `signal`, or once the time is up. Not AbortSignal.timeout: on Node 20, one that only AbortSignal.any
 * refers to can be collected before it fires.
 */
export function withDeadline(signal: AbortSignal | undefined, seconds: number): AbortSignal {
  const overdue = new AbortController();
  setTimeout(() => overdue.abort(new Error(`it gave no answer in ${seconds} s`)), seconds * 1000).unref();
  return signal ? AbortSignal.any([signal, overdue.signal]) : overdue.signal;
}

/** A sleep that rejects with the signal's own reason. */
export function wait(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => signal.throwIfAborted());
}
