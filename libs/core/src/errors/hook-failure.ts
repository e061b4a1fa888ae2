/** One of the team's own functions broke its contract. Its `cause` may quote what it guarded, so only a log gets that. */
export class HookFailure extends Error {
  readonly code = 'hook_failed';

  /** `problem` completes a sentence about the function. */
  constructor(functionName: string, problem: string, cause?: unknown) {
    super(`The function ${functionName} ${problem}.`, { cause });
  }
}

/** Waits for one of the team's functions. Rejects with a HookFailure, or with the reason of `signal`. */
export function askInTime<T>(
  functionName: string,
  seconds: number,
  signal: AbortSignal | undefined,
  ask: (signal: AbortSignal) => T | PromiseLike<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const controller = new AbortController();
  const onAbort = (): void => controller.abort(signal?.reason);
  const timeOut = (): void => controller.abort(new HookFailure(functionName, `gave no answer in ${seconds} s`));
  const timer = setTimeout(timeOut, seconds * 1000);
  signal?.addEventListener('abort', onAbort);
  return new Promise<T>((resolve, reject) => {
    controller.signal.addEventListener('abort', () => reject(controller.signal.reason as Error));
    Promise.resolve(controller.signal)
      .then(ask)
      .then(resolve, (error: unknown) => reject(new HookFailure(functionName, 'threw an error', error)));
  }).finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener('abort', onAbort);
  });
}
