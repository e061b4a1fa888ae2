import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { agentAsReader, Memories, type MemoryReader, type MemoryRecord, MemorySearch, UnreadMessages } from '#memory';
import { type OwnedRun, recalledIds, type Turn } from '#runs';
import { Log } from '#telemetry';

const RECALLED_MEMORIES = 5;
const RECALL_PATIENCE_MS = 3000;

/** Finds the memories that go with a run's message, and with the messages before it. */
@Injectable()
export class Recall {
  constructor(
    private readonly memories: Memories,
    private readonly search: MemorySearch,
    private readonly unread: UnreadMessages,
    private readonly config: Config,
    private readonly log: Log,
  ) {}

  async of(run: OwnedRun, history: Turn[]): Promise<Record<'memories' | 'earlierMemories', MemoryRecord[]>> {
    const [memories, earlierMemories] = await Promise.all([this.forMessage(run), this.ofTurns(run, history)]);
    return { memories, earlierMemories };
  }

  /** Searches once for each run. A run that goes on later is given the same memories, less any deleted since. */
  private async forMessage(run: OwnedRun): Promise<MemoryRecord[]> {
    const { claim, steps } = run;
    if (!claim.spec.memory || claim.trigger === 'background') return [];
    const recalled = recalledIds(steps);
    if (recalled.length) return run.read(() => this.memories.byIds(this.readerOf(run), recalled));
    if (steps.some(({ step_type }) => step_type === 'llm_call')) return [];
    try {
      return await this.find(run);
    } catch (error) {
      // Memories are a help, so a run does without them sooner than wait or fail.
      if (!run.signal.aborted) this.log.warn('A run goes on without memories', { run_id: claim.id, error });
      return [];
    }
  }

  /** Those that were recalled in these turns, less any deleted since. */
  private async ofTurns(run: OwnedRun, turns: Turn[]): Promise<MemoryRecord[]> {
    const { spec } = run.claim;
    const ids = spec.memory ? [...new Set(turns.flatMap(({ steps }) => recalledIds(steps)))] : [];
    return ids.length ? run.read(() => this.memories.byIds(this.readerOf(run), ids)) : [];
  }

  private async find(run: OwnedRun): Promise<MemoryRecord[]> {
    const { user_id, user_message, session_id, root_session_id, has_memories, has_unread_messages } = run.claim;
    const mayGainSome = has_unread_messages && this.config.extractsMemories;
    if (!has_memories && !mayGainSome) return [];
    if (mayGainSome) await this.unread.catchUp(user_id, root_session_id ?? session_id, run.signal);
    const patience = AbortSignal.timeout(RECALL_PATIENCE_MS);
    return run.read(() => this.search.search(this.readerOf(run), user_message, RECALLED_MEMORIES, patience), patience);
  }

  private readerOf({ claim }: OwnedRun): MemoryReader {
    return agentAsReader(claim.user_id, claim.agent, this.config);
  }
}
