import { cpus, loadavg } from 'node:os';

const WARM_UP_SHARE = 0.1;

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1]!;
}

export function spread(ms: number[]): string {
  return `p50 ${percentile(ms, 0.5).toFixed(2)} ms, p95 ${percentile(ms, 0.95).toFixed(2)} ms`;
}

/** The time that each of `count` actions took, one after another and after a few that are not counted. */
export async function timeEach(count: number, action: () => Promise<unknown>, between?: () => Promise<unknown>) {
  const times: number[] = [];
  for (let index = -Math.floor(count * WARM_UP_SHARE); index < count; index++) {
    const start = performance.now();
    await action();
    if (index >= 0) times.push(performance.now() - start);
    await between?.();
  }
  return times;
}

export function describeMachine(): string {
  return `Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}, load ${loadavg()[0]}`;
}
