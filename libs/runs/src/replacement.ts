// Edit and regenerate: a run can take earlier ones out of the conversation. What those did stays done.
import { Injectable } from '@nestjs/common';
import { Database } from '#database';
import { callsOf, modelsArguments } from './calls.js';
import { fingerprintOf } from './fingerprint.js';
import { stepOf } from './journal/step-rows.js';
import type { Run } from './run.entity.js';
import type { PastCall, Step, ToolErrorCode } from './step.types.js';

/** Whether the row `runs` has been replaced. */
export const IS_REPLACED = `EXISTS (
  SELECT FROM runs AS later WHERE later.session_id = runs.session_id AND later.turn > runs.turn AND later.replaces_from <= runs.turn
)`;

/** The others mean that the tool never started. */
const MAY_HAVE_RUN: (ToolErrorCode | null)[] = [null, 'failed', 'timeout', 'cancelled', 'outcome_unknown', 'pending'];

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
    let calls: PastCall[] = [];
    for (const { id, outcome, steps } of runs) {
      if (outcome) calls = withOutcome(calls, outcome);
      calls.push(...pastCallsIn(id, steps.map(stepOf)));
    }
    return calls.filter((call) => mayHaveRun(call) || call.is_awaited);
  }
}

export function mayHaveRun({ error }: PastCall): boolean {
  return MAY_HAVE_RUN.includes(error);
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
    const { name, error, result, sent, sourced } = step.payload;
    return { name, arguments: modelsArguments(recorded.payload), error, result, sent, sourced, run_id, seq: step.seq };
  });
}
