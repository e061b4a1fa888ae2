import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { unlessAborted } from '#core';
import { AttachedContents, ConversationFiles } from '#files';
import { Memories } from '#memory';
import {
  admittedOptions,
  type Claim,
  Doubts,
  InnerRuns,
  Meters,
  OutsideResults,
  type OwnedRun,
  ReplacedRuns,
  RunControl,
  SessionReader,
  specOfRun,
  Specs,
  type Step,
  type Turn,
} from '#runs';
import { RecentTurns, Summaries, type TurnWindow } from '#sessions';
import { FIND_TOOLS, MOST_FOUND_TOOLS } from '#tools';
import { asTurns } from './given-turns.js';
import { ParentSources } from './parent-sources.js';
import { Recall } from './recall.js';
import type { RunFacts } from './run-facts.js';
import { SourceTurns } from './source-turns.js';

const SUMMARY_PATIENCE_MS = 20_000;

export function userOf({ username, end_user, role, tenant }: Claim): RunFacts['user'] {
  return { name: username, endUser: end_user ?? undefined, role, tenant: tenant ?? undefined };
}

/** Gathers what a run starts with from both memories. */
@Injectable()
export class Briefing {
  constructor(
    private readonly recentTurns: RecentTurns,
    private readonly summaries: Summaries,
    private readonly recall: Recall,
    private readonly sources: SourceTurns,
    private readonly innerRuns: InnerRuns,
    private readonly replacedRuns: ReplacedRuns,
    private readonly control: RunControl,
    private readonly memories: Memories,
    private readonly doubts: Doubts,
    private readonly meters: Meters,
    private readonly results: OutsideResults,
    private readonly parents: ParentSources,
    private readonly attached: AttachedContents,
    private readonly conversationFiles: ConversationFiles,
    private readonly specs: Specs,
    private readonly sessionReader: SessionReader,
    private readonly config: Config,
  ) {}

  async prepare(run: OwnedRun, signal: AbortSignal): Promise<{ facts: RunFacts; window: TurnWindow }> {
    const { steps } = run;
    const options = admittedOptions(run.claim.options, steps);
    const spec = specOfRun(run.claim.spec, options, steps, this.config.env.MAX_ITERATIONS);
    const claim = { ...run.claim, options, spec };
    // The setting, and not what a server has shown of its window: that varies, and a document must be cut alike each time.
    const { contextTokens } = this.config.settingsOf(claim.spec);
    const [window, replacedCalls] = await Promise.all([
      run.read(() => this.recentTurns.load(claim, claim.cut_turn + 1, claim.turn - 1, contextTokens), signal),
      run.read(() => this.replacedRuns.calls(claim), signal),
    ]);
    const given = claim.options.history;
    const history = given ? asTurns(claim.id, given) : window.turns;
    const attachments = [...history, claim.options].map((message) => message.attachments ?? []);
    const files = await run.read(() => this.attached.load(claim.user_id, attachments, { contextTokens }), signal);
    const user = userOf(claim);
    const toolFiles = this.conversationFiles.of(claim.user_id, claim.root_session_id ?? claim.session_id);
    const facts: RunFacts = {
      run: claim,
      spec,
      user,
      session: claim,
      beganAt: claim.began_at,
      history,
      cut: (through) => this.cut(run, through, signal),
      replacedCalls,
      earlierSearches: spec.toolSearch ? await run.read(() => this.earlierSearches(claim, history), signal) : undefined,
      read: run.read.bind(run),
      readSkillTexts: () => run.read(() => this.specs.skillTexts(claim.spec_id!)),
      readTurns: (first, last) => run.read(() => this.sources.read(claim, first, last)),
      readBackgroundState: () => run.read(() => this.innerRuns.backgroundState(claim.session_id, claim.turn)),
      // An inner run's relatives may be at work beside it.
      readDoubtfulRuns: async () =>
        claim.has_doubts || claim.root_session_id ? run.read(() => this.doubts.around(claim)) : [],
      meter: this.meters.ofRun(claim),
      hasEarlyResult: (callId) => run.read(() => this.results.isKept(claim.id, callId)),
      recall: () => unlessAborted(this.recall.of(run, history), signal),
      files,
      // A script's replay reads a text again, and an outage must not send it another way.
      toolFiles: { ...toolFiles, text: (id) => run.read(() => toolFiles.text(id)) },
      brought: await run.read(() => this.sources.filesOf(claim), signal),
      readParent: this.parents.readerFor(run, claim, { user, beganAt: claim.began_at }),
    };
    return { facts, window };
  }

  /** Its submission has withdrawn the calls too, unless it crashed. */
  async undoReplaced({ claim: { user_id, session_id } }: OwnedRun): Promise<void> {
    await this.control.withdrawCalls(user_id, session_id);
    await this.memories.forgetRuns(user_id, await this.replacedRuns.ids(session_id));
  }

  private async earlierSearches({ session_id, cleared_turn, turn }: Claim, history: Turn[]): Promise<Step[]> {
    const turns = { first: cleared_turn + 1, last: (history[0]?.turn ?? turn) - 1, limit: MOST_FOUND_TOOLS };
    return turns.last < turns.first ? [] : this.sessionReader.resultsOf(session_id, FIND_TOOLS, turns);
  }

  /** A summary that is slow goes on without the run, and a later one gets it. */
  private async cut(run: OwnedRun, through: number, signal: AbortSignal): Promise<string | null> {
    await run.read(() => this.summaries.cut(run.claim, through), signal);
    const inTime = unlessAborted(this.summaries.catchUp(run.claim), AbortSignal.timeout(SUMMARY_PATIENCE_MS));
    await unlessAborted(Promise.allSettled([inTime]), signal);
    return run.read(() => this.summaries.read(run.claim), signal);
  }
}
