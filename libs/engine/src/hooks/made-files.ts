import type { Hook } from '#agent';
import { resultsOf } from './citations.js';
import type { HookedRun } from './hooked-run.js';

/** Gives a reply the files that tools have made for it. */
export function madeFiles({ facts, journal }: HookedRun): Hook {
  return {
    ending(ending) {
      const results = resultsOf({ steps: journal.steps, outcome: facts.run.options.outcome });
      const files = new Map(results.flatMap(({ attachments = [] }) => attachments).map((file) => [file.id, file]));
      if (!files.size || ending.step_type === 'run_failed') return ending;
      return { ...ending, payload: { ...ending.payload, attachments: [...files.values()] } } as typeof ending;
    },
  };
}
