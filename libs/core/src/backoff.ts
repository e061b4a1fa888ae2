/**
 * The wait after some failures in a row. It doubles from `first` up to `longest`, and `jitter`, from 0 to 1, adds up to a
 * quarter, so that those who failed together do not return together.
 */
export function backoff(failures: number, first: number, longest = Infinity, jitter = Math.random()): number {
  return Math.min(first * 2 ** (failures - 1), Math.max(first, longest)) * (1 + jitter / 4);
}
