import type { Hook } from '#agent';
import type { HookedRun } from './hooked-run.js';

/** Gives the model what is remembered of its user. */
export function recall(hooked: HookedRun): Hook {
  return {
    async prepare() {
      const { facts, journal } = hooked;
      const { memories, earlierMemories } = await facts.recall();
      if (memories.length && !journal.steps.some(({ step_type }) => step_type === 'memory_recall'))
        journal.record({ step_type: 'memory_recall', payload: { memory_ids: memories.map(({ id }) => id) } });
      hooked.memories = [...earlierMemories, ...memories];
      return { memories, earlierMemories };
    },
  };
}
