// Edit and regenerate: a run can take earlier ones out of the conversation. What those did stays done.
import { Injectable } from '@nestjs/common';
import { Database } from '#database';
import { callsOf, copyOfResult, modelsArguments } from './calls.js';
import { fingerprintOf } from './fingerprint.js';
import type { Run } from './run.entity.js';
import type { PastCall, Step } from './step.types.js';

/** Whether the row `runs` has been replaced. Staff's words are not their customer's to take back. */
export const IS_REPLACED = `(runs.trigger <> 'staff' AND EXISTS (
  SELECT FROM runs AS later WHERE later.session_id = runs.session_id AND later.turn > runs.turn AND later.replaces_from <= runs.turn
))`;

/** The replaced runs of the session `$1`, and all that worked for them. */
const REPLACED_TREES = `
  WITH RECURSIVE trees AS (
    SELECT id FROM runs WHERE session_id = $1 AND ${IS_REPLACED}
    UNION ALL
    SELECT runs.id FROM trees JOIN runs ON parent_run_id = trees.id WHERE root_session_id = $1
  ) TABLE trees`;

/** Whether the row `runs` is a background call that had not started when the run that made it was replaced. */
export const IS_WITHDRAWN = `(
  runs.trigger = 'background' AND NOT EXISTS (SELECT FROM steps WHERE run_id = runs.id AND step_type = 'tool_call')
  AND EXISTS (
    SELECT FROM runs AS maker JOIN runs AS later USING (session_id)
    WHERE maker.id = runs.parent_run_id AND later.turn > maker.turn AND later.replaces_from <= maker.turn
  )
)`;

const READ_WITHDRAWN = `SELECT id, completed_at FROM runs WHERE root_session_id = $1 AND ${IS_WITHDRAWN}`;

// With their children's, which a parent that words its request anew would otherwise have made again.
const READ_CALLS = `
  WITH RECURSIVE replaced AS (
    SELECT id, options, turn, depth FROM runs WHERE session_id = $1 AND turn >= $2 AND turn < $3
    UNION ALL
    SELECT child.id, child.options, replaced.turn, child.depth FROM replaced JOIN runs AS child ON child.parent_run_id = replaced.id
    WHERE child.root_session_id = $1
  )
  SELECT id, options->'outcome' AS outcome, (
    SELECT coalesce(json_agg(step ORDER BY seq), '[]') FROM (
      SELECT seq, step_type, payload FROM steps WHERE run_id = replaced.id AND step_type IN ('tool_call', 'tool_result')
    ) AS step
  ) AS steps
  FROM replaced WHERE options->'call' IS NULL ORDER BY turn, depth`;

const READ_ROOT = `
  WITH RECURSIVE above AS (
    SELECT parent_run_id, session_id, turn, replaces_from FROM runs WHERE id = $1
    UNION ALL
    SELECT runs.parent_run_id, runs.session_id, runs.turn, runs.replaces_from FROM above JOIN runs ON runs.id = above.parent_run_id
  )
  SELECT session_id, turn, replaces_from FROM above WHERE parent_run_id IS NULL`;

type Replacing = Pick<Run, 'session_id' | 'turn' | 'replaces_from'>;

@Injectable()
export class ReplacedRuns {
  constructor(private readonly database: Database) {}

  /**
   * The calls that may have run in the runs that this one replaces, and the outcomes that only those had been told,
   * oldest first. A child has those of its conversation's run.
   */
  async calls(run: Replacing & Pick<Run, 'trigger' | 'parent_run_id'>): Promise<PastCall[]> {
    const [root] =
      run.trigger === 'agent' ? await this.database.query<Replacing>(READ_ROOT, [run.parent_run_id]) : [run];
    if (!root?.replaces_from) return [];
    type Row = { id: string; outcome: PastCall | null; steps: Step[] };
    const runs = await this.database.query<Row>(READ_CALLS, [root.session_id, root.replaces_from, root.turn]);
    // The inner runs that may be started anew. What a child did do is among these calls, and is not done again.
    const undone = new Set<unknown>((await this.withdrawnCalls(root.session_id)).map(({ id }) => id));
    const stands = ({ payload }: Step): boolean => !('run_id' in payload && undone.has(payload.run_id));
    for (const { id, steps } of runs.toReversed())
      if (steps.some(wasTurnedAway) || !steps.every(stands)) undone.add(id);
    let calls: PastCall[] = [];
    for (const { id, outcome, steps } of runs) {
      if (outcome) calls = withOutcome(calls, outcome);
      calls.push(...pastCallsIn(id, steps.filter(stands)));
    }
    return calls.filter(({ outcome, is_awaited }) => outcome !== 'none' || is_awaited);
  }

  withdrawnCalls(sessionId: string): Promise<Pick<Run, 'id' | 'completed_at'>[]> {
    return this.database.query(READ_WITHDRAWN, [sessionId]);
  }

  /** The ids of a session's replaced runs, and of their inner runs. */
  ids(sessionId: string): Promise<string[]> {
    return this.database.ids(REPLACED_TREES, [sessionId]);
  }
}

function wasTurnedAway(step: Step): boolean {
  return step.step_type === 'tool_result' && step.payload.error === 'failed' && step.payload.outcome === 'none';
}

/** A background call's outcome takes the place of the word that it is pending, even if the call never ran. */
function withOutcome(calls: PastCall[], outcome: PastCall): PastCall[] {
  const fingerprint = fingerprintOf(outcome.name, outcome.arguments);
  const isSettled = (call: PastCall): boolean =>
    call.error === 'pending' && fingerprintOf(call.name, call.arguments) === fingerprint;
  if (!calls.some(isSettled)) return [...calls, { ...outcome, is_awaited: true }];
  return [...calls.filter((call) => !isSettled(call)), outcome];
}

export function pastCallsIn(run_id: string, steps: Step[]): PastCall[] {
  return [...callsOf(steps).values()].flatMap(({ recorded, result: step }) => {
    if (!recorded || !step) return [];
    const { payload, seq } = step;
    const { name, parent_call_id } = payload;
    return {
      name,
      parent_call_id,
      arguments: modelsArguments(recorded.payload),
      ...copyOfResult(payload),
      run_id,
      seq,
    };
  });
}
