import type { SlicedWork, Slices } from '#core';
import { endingStatus, isInnerResult } from '#runs';
import type { KeptIndexes } from './kept-indexes.js';
import type { SessionSources } from './session-sources.js';
import { SourceIndex } from './source-index.js';
import type { TracedRun } from './source-text.js';
import { mayBeSource } from './turn-texts.js';

/** The sources of one run. Nothing is read until they are asked for. */
export class RunSources {
  private session?: SessionSources;
  private standing?: SourceIndex[];
  private parent?: RunSources;
  /** Whether the session's index holds results that this worker recorded, and may yet fail to store. */
  private hasReadResults = false;

  constructor(
    private readonly run: TracedRun,
    private readonly kept: KeptIndexes,
    private readonly slices: Slices,
  ) {}

  /** What the model had seen when it last replied, however long its calls then waited, and all that its script has been given since. */
  seenByLatestReply(): Promise<SourceIndex[]> {
    return this.upTo(
      this.run.own.steps.findLast((step) => step.step_type === 'llm_call' || isInnerResult(step))?.seq ?? 0,
    );
  }

  /** The indexes as of the run's step `lastSeq`, in the order in which they are cited. */
  async upTo(lastSeq: number): Promise<SourceIndex[]> {
    const { run, slices } = this;
    const session = (this.session ??= this.kept.take(run, lastSeq));
    await session.readEarlierTurns(run, slices);
    this.hasReadResults ||= run.own.steps.some((step) => step.seq <= lastSeq && mayBeSource(step));
    await slices.run(session.read(run.own, lastSeq));
    this.standing ??= [...(await slices.run(this.readStanding())), ...(await this.readInherited())];
    return [session.messages, session.results, ...this.standing];
  }

  /** Leaves the session's index for whatever comes next, unless it may hold what the journal does not. */
  close(isStored: boolean): void {
    const { session, run } = this;
    this.parent?.close(true);
    if (!session || (this.hasReadResults && !isStored)) return;
    if (isStored && endingStatus(run.own.steps.at(-1)?.step_type ?? '')) session.noteEnd(run.own);
    this.kept.putBack(run, session);
  }

  private async readInherited(): Promise<SourceIndex[]> {
    const parent = await this.run.readParent?.();
    if (!parent) return [];
    this.parent = new RunSources(parent, this.kept, this.slices);
    return this.parent.seenByLatestReply();
  }

  private *readStanding(): SlicedWork<SourceIndex[]> {
    const given = new SourceIndex();
    for (const text of this.run.given) yield* given.add(text);
    return [given, yield* this.kept.ofFixedText(this.run.prompt ?? '', 'system')];
  }
}
