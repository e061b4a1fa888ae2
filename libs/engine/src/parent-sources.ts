import { Injectable } from '@nestjs/common';
import { Database } from '#database';
import { Memories } from '#memory';
import { admittedOptions, IS_REPLACED, type OwnedRun, promptOf, recalledIds, RunReader, type Spec } from '#runs';
import type { RunFacts, Sources } from './run-facts.js';
import { SourceTurns } from './source-turns.js';

type InnerRun = Pick<RunFacts['run'], 'parent_run_id' | 'options'>;
type ParentRow = Sources['run'] & InnerRun & Sources['session'] & { spec: Spec; step_count: number; replaced: boolean };

const PARENT = `
  SELECT runs.id, runs.user_id, runs.session_id, turn, user_message, trigger, options, parent_run_id, step_count,
    cleared_turn, replacing_turn, specs.body AS spec, ${IS_REPLACED} AS replaced
  FROM runs JOIN sessions ON sessions.id = runs.session_id JOIN specs ON specs.id = runs.spec_id
  WHERE runs.id = $1 AND turn > cleared_turn`;

/** Reads what the runs above an inner run had been told, so that it may use their sources. */
@Injectable()
export class ParentSources {
  constructor(
    private readonly database: Database,
    private readonly reader: RunReader,
    private readonly sources: SourceTurns,
    private readonly memories: Memories,
  ) {}

  /** `owned` is the run at work, and `inner` is that run or one above it. */
  readerFor(owned: OwnedRun, inner: InnerRun, shared: Pick<Sources, 'user' | 'beganAt'>): Sources['readParent'] {
    if (inner.parent_run_id === null || inner.options.is_step) return undefined;
    const callId = inner.options.parent_call_id ?? inner.options.call?.id;
    return () =>
      owned.read(async () => {
        const [parent] = await this.database.query<ParentRow>(PARENT, [inner.parent_run_id]);
        if (!parent) return undefined;
        const steps = await this.reader.journal(parent.id, parent.step_count);
        const call = steps.findIndex(
          ({ step_type, payload }) => step_type === 'tool_call' && payload.call_id === callId,
        );
        return {
          ...shared,
          run: { ...parent, options: admittedOptions(parent.options, steps) },
          isReplaced: parent.replaced,
          spec: { prompt: promptOf(parent.spec, parent.options, steps) },
          session: parent,
          steps: steps.slice(0, call + 1),
          memories: await this.memories.byIds({ userId: parent.user_id, seesPrivate: true }, recalledIds(steps)),
          brought: await this.sources.filesOf(parent),
          readTurns: (first, last) => owned.read(() => this.sources.read(parent, first, last)),
          readParent: this.readerFor(owned, parent, shared),
        };
      });
  }
}
