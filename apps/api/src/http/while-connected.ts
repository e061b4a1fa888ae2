import type { Response } from 'express';

/** Does work that is of use only to this request's client. If that leaves, `signal` aborts and this gives nothing. */
export async function whileConnected<T>(
  response: Response,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  if (response.closed) abort();
  response.once('close', abort);
  try {
    return await work(controller.signal);
  } catch (error) {
    if (!controller.signal.aborted) throw error;
    return undefined;
  } finally {
    response.off('close', abort);
  }
}
