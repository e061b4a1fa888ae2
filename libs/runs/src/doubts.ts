import { Injectable } from '@nestjs/common';
import { Database } from '#database';
import type { Run } from './run.entity.js';
import type { Step } from './step.types.js';

const MOST_RUNS = 100;

/** Another run of a conversation, which has a call that may have acted, or one that makes such a call again. */
export interface DoubtfulRun {
  id: string;
  /** Whether it works on the same message: a parent, a child or a sibling, or the background call that is being told. */
  is_relative: boolean;
  /** Its calls and their results. */
  steps: Step[];
}

const READ = `
  WITH RECURSIVE above AS (
    SELECT id, parent_run_id, options FROM runs WHERE id = $1
    UNION ALL
    SELECT runs.id, runs.parent_run_id, runs.options FROM above JOIN runs ON runs.id = above.parent_run_id
  ), relatives AS (
    SELECT unnest(ARRAY[id, (options->'outcome'->>'run_id')::uuid]) AS id FROM above WHERE parent_run_id IS NULL
    UNION ALL
    SELECT runs.id FROM relatives JOIN runs ON parent_run_id = relatives.id WHERE root_session_id = $2
  )
  SELECT id, EXISTS (SELECT FROM relatives WHERE relatives.id = runs.id) AS is_relative, (
    SELECT json_agg(step ORDER BY seq) FROM (
      SELECT seq, step_type, payload, detail, occurred_at FROM steps
      WHERE run_id = runs.id AND step_type IN ('tool_call', 'tool_result')
    ) AS step
  ) AS steps
  FROM runs WHERE has_doubts AND coalesce(root_session_id, session_id) = $2 AND id <> $1
  ORDER BY created_at DESC LIMIT ${MOST_RUNS}`;

@Injectable()
export class Doubts {
  constructor(private readonly database: Database) {}

  around({
    id,
    session_id,
    root_session_id,
  }: Pick<Run, 'id' | 'session_id' | 'root_session_id'>): Promise<DoubtfulRun[]> {
    return this.database.query(READ, [id, root_session_id ?? session_id]);
  }
}
