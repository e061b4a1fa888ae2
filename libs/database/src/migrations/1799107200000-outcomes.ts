import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Older releases said only in a result's text whether its call may have acted. */
const outcomeOf = (error: string, result: string): string => `CASE
  WHEN ${error} IS NULL THEN 'done'
  WHEN ${error} = 'cancelled' AND ${result} = 'The call was stopped before it ran.' THEN 'none'
  WHEN ${error} IN ('timeout', 'cancelled', 'outcome_unknown', 'pending') THEN 'unknown'
  WHEN ${error} <> 'failed' THEN 'none'
  WHEN ${result} LIKE '%The tool may have acted%' THEN 'unknown'
  WHEN ${result} ~ '^The (call|tool) did not run|^The tool failed: (it answered (?!408|499)4|its server, [^,]+, is unavailable)' THEN 'none'
  WHEN ${result} ~ '^The tool failed: (it answered |the connection failed|its server, )' THEN 'unknown'
  ELSE 'done'
END`;

/** A step's payload is an object, or an array of an object (or 0) and then its leading values. */
const fieldOf = (name: string, place: number): string =>
  `coalesce(payload->>'${name}', payload->0->>'${name}', payload->>${place})`;

const STEPS_FIELD = `'"outcome":"' || ${outcomeOf(fieldOf('error', 4), fieldOf('result', 3))} || '"'`;

// JSON is edited as text, since jsonb would reorder the keys of calls' arguments.
function withNestedOutcome(column: string): string {
  const outcome = outcomeOf(`${column}->'outcome'->>'error'`, `${column}->'outcome'->>'result'`);
  return String.raw`regexp_replace(${column}::text, '"outcome":\s*\{', '\&"outcome":"' || ${outcome} || '",')::json`;
}

export class Outcomes1799107200000 implements MigrationInterface {
  readonly name = 'Outcomes1799107200000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(String.raw`
      UPDATE steps SET payload = CASE
        WHEN payload->>0 = '0' THEN regexp_replace(payload::text, '0', '{' || ${STEPS_FIELD} || '}')
        ELSE regexp_replace(payload::text, '\{', '{' || ${STEPS_FIELD} || ',')
      END::json WHERE step_type = 'tool_result';
      UPDATE runs SET options = ${withNestedOutcome('options')} WHERE trigger = 'result';
      UPDATE outbox SET payload = ${withNestedOutcome('payload')} WHERE topic = 'early_result';

      -- Set if the run has a call that may have acted, or one that makes such a call again.
      ALTER TABLE runs ADD COLUMN has_doubts boolean NOT NULL DEFAULT false;
      UPDATE runs SET has_doubts = true WHERE id IN (
        SELECT run_id FROM steps WHERE step_type = 'tool_result' AND ${fieldOf('outcome', 6)} = 'unknown'
      );
      CREATE INDEX runs_with_doubts ON runs (coalesce(root_session_id, session_id), created_at) WHERE has_doubts;
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('An older release would repeat calls that may have acted. Restore a backup.'));
  }
}
