import { Injectable } from '@nestjs/common';
import type { Brief } from '#agent';
import { Memories, type MemoryRecord, MemorySearch } from '#memory';
import { type OwnedRun, RunReader } from '#runs';
import { RecentTurns } from '#sessions';

const RECALLED_MEMORIES = 5;

/** Gathers what a run starts with from both memories. */
@Injectable()
export class Briefing {
  constructor(
    private readonly recentTurns: RecentTurns,
    private readonly reader: RunReader,
    private readonly memories: Memories,
    private readonly memorySearch: MemorySearch,
  ) {}

  async prepare(run: OwnedRun): Promise<Brief> {
    const { claim, steps } = run;
    const [history, memories] = await Promise.all([
      this.recentTurns.load(claim.session_id, claim.summary_turn + 1, claim.turn - 1),
      this.recall(run),
    ]);
    const beganAt = claim.step_count && steps[0] ? new Date(steps[0].occurred_at) : claim.claimed_at;
    const readTurns: Brief['readTurns'] = (first, last) =>
      run.outlastOutage(() => this.reader.turns(claim.session_id, first, last, 'llm_call'));
    return { run: claim, session: claim, beganAt, history, readTurns, memories };
  }

  /** Searches once for each run. A run that goes on later is given the same memories, less any deleted since. */
  private async recall(run: OwnedRun): Promise<MemoryRecord[]> {
    const { user_id, user_message, memory, has_memories } = run.claim;
    if (!memory || !has_memories) return [];
    const recalled = run.steps.find((step) => step.step_type === 'memory_recall');
    if (recalled) return this.memories.byIds(user_id, recalled.payload.memory_ids);
    if (run.steps.some(({ step_type }) => step_type === 'llm_call')) return [];
    const found = await this.memorySearch.search(user_id, user_message, RECALLED_MEMORIES);
    if (found.length) run.record({ step_type: 'memory_recall', payload: { memory_ids: found.map(({ id }) => id) } });
    return found;
  }
}
