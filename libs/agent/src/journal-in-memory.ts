import { numberSteps, type Step } from '#runs';
import type { Journal } from './ports.js';

/** For a run that nothing has to outlive. It goes on from `steps`, and adds to them. */
export function journalInMemory(signal: AbortSignal, steps: Step[] = []): Journal {
  const done = (): Promise<void> => Promise.resolve();
  return {
    steps,
    signal,
    record: (...added) => void steps.push(...numberSteps(added, steps.length)),
    stream: () => undefined,
    progress: () => undefined,
    commit: done,
    end: (ending) => Promise.resolve(steps.push(...numberSteps([ending], steps.length)) > 0),
    unread: () => Promise.resolve([]),
    park: done,
    confirmLease: done,
  };
}
