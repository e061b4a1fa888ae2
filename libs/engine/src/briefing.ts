import { Injectable } from '@nestjs/common';
import type { Brief } from '#agent';
import { Config } from '#config';
import { AttachedContents } from '#files';
import { Memories, type MemoryRecord, MemorySearch } from '#memory';
import { unlessAborted } from '#platform';
import { InnerRuns, type OwnedRun, ReplacedRuns, Waits, withOptions } from '#runs';
import { RecentTurns, type TurnWindow } from '#sessions';
import { Log } from '#telemetry';
import { asTurns } from './given-turns.js';
import { ParentBriefs } from './parent-briefs.js';
import { SourceTurns } from './source-turns.js';

const RECALLED_MEMORIES = 5;
const RECALL_PATIENCE_MS = 3000;

/** Gathers what a run starts with from both memories. */
@Injectable()
export class Briefing {
  constructor(
    private readonly recentTurns: RecentTurns,
    private readonly sources: SourceTurns,
    private readonly innerRuns: InnerRuns,
    private readonly replacedRuns: ReplacedRuns,
    private readonly waits: Waits,
    private readonly parents: ParentBriefs,
    private readonly memories: Memories,
    private readonly memorySearch: MemorySearch,
    private readonly attached: AttachedContents,
    private readonly config: Config,
    private readonly log: Log,
  ) {}

  async prepare(run: OwnedRun, signal: AbortSignal): Promise<{ brief: Brief; window: TurnWindow }> {
    const { claim, steps } = run;
    const [window, memories, replacedCalls] = await Promise.all([
      run.read(() => this.recentTurns.load(claim, claim.summary_turn + 1, claim.turn - 1), signal),
      unlessAborted(this.recall(run), signal),
      run.read(() => this.replacedRuns.calls(claim), signal),
    ]);
    if (memories.length && !steps.some(({ step_type }) => step_type === 'memory_recall')) {
      run.record({ step_type: 'memory_recall', payload: { memory_ids: memories.map(({ id }) => id) } });
    }
    const given = claim.options.history;
    const history = given ? asTurns(claim.id, given) : window.turns;
    const attachments = [...history, claim.options].map((message) => message.attachments ?? []);
    const files = await run.read(() => this.attached.load(claim.user_id, attachments), signal);
    const beganAt = claim.step_count && steps[0] ? new Date(steps[0].occurred_at) : claim.claimed_at;
    const user = { name: claim.username, endUser: claim.end_user ?? undefined };
    const brief: Brief = {
      run: claim,
      spec: withOptions(claim.spec, claim.options, this.config.env.MAX_ITERATIONS),
      user,
      session: claim,
      beganAt,
      history,
      replacedCalls,
      readTurns: (first, last) => run.read(() => this.sources.read(claim, first, last)),
      readBackgroundState: () => run.read(() => this.innerRuns.backgroundState(claim.session_id, claim.turn)),
      hasEarlyResult: (callId) => run.read(() => this.waits.hasEarlyResult(claim.id, callId)),
      memories,
      files,
      brought: await run.read(() => this.sources.filesOf(claim), signal),
      readParent: this.parents.readerFor(run, claim, { user, beganAt }),
    };
    return { brief, window };
  }

  /** Memories are a help, so a run does without them sooner than wait or fail. */
  private async recall(run: OwnedRun): Promise<MemoryRecord[]> {
    if (!run.claim.spec.memory || !run.claim.has_memories || run.claim.trigger === 'background') return [];
    const patience = AbortSignal.timeout(RECALL_PATIENCE_MS);
    try {
      return await run.read(() => this.find(run, patience), patience);
    } catch (error) {
      this.log.warn('A run goes on without memories', { run_id: run.claim.id, error });
      return [];
    }
  }

  /** Searches once for each run. A run that goes on later is given the same memories, less any deleted since. */
  private async find({ claim, steps }: OwnedRun, signal: AbortSignal): Promise<MemoryRecord[]> {
    const recalled = steps.find((step) => step.step_type === 'memory_recall');
    if (recalled) return this.memories.byIds(claim.user_id, recalled.payload.memory_ids);
    if (steps.some(({ step_type }) => step_type === 'llm_call')) return [];
    return this.memorySearch.search(claim.user_id, claim.user_message, RECALLED_MEMORIES, signal);
  }
}
