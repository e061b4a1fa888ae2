const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;

/** Longer after each failure, and partly random, so that a restarted server's clients don't all come back at once. */
export function pause(failures: number, signal?: AbortSignal): Promise<void> {
  const longest = Math.min(FIRST_PAUSE_MS * 2 ** (failures - 1), LONGEST_PAUSE_MS);
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, signal?.aborted ? 0 : longest * (0.5 + Math.random() / 2));
    signal?.addEventListener('abort', wake);
  });
}
