import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Waiting1798588800000 implements MigrationInterface {
  readonly name = 'Waiting1798588800000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- An inner session holds one child run or one background call, and belongs to the session of the conversation.
      ALTER TABLE sessions ADD COLUMN root_session_id uuid REFERENCES sessions ON DELETE CASCADE;
      CREATE INDEX sessions_by_root ON sessions (root_session_id) WHERE root_session_id IS NOT NULL;

      ALTER TABLE runs
        ADD COLUMN is_parked boolean NOT NULL DEFAULT false,
        ADD COLUMN trigger text NOT NULL DEFAULT 'message',
        ADD COLUMN parent_run_id uuid,
        ADD COLUMN depth smallint NOT NULL DEFAULT 0,
        ADD COLUMN root_session_id uuid,
        ADD COLUMN root_agent text,
        ADD COLUMN reported_turn integer;
      UPDATE runs SET is_parked = true WHERE completed_at IS NULL AND status = 'needs_approval';
      -- All that the sweep reads, however many runs wait.
      CREATE INDEX runs_unparked ON runs (created_at) WHERE completed_at IS NULL AND NOT is_parked;
      CREATE INDEX runs_by_root ON runs (root_session_id) WHERE root_session_id IS NOT NULL;

      -- One call can wait twice: for its approval, and then for its result.
      ALTER TABLE waits
        ADD COLUMN kind text NOT NULL DEFAULT 'approval',
        ADD COLUMN expires_at timestamptz,
        DROP CONSTRAINT waits_pkey,
        ADD PRIMARY KEY (run_id, call_id, kind);
      DROP INDEX waits_by_user, waits_of_agents;
      CREATE INDEX approvals_by_user ON waits (user_id, (outcome_seq IS NULL), position) WHERE kind = 'approval';
      CREATE INDEX approvals_of_agents ON waits ((outcome_seq IS NULL), position)
        WHERE kind = 'approval' AND agent IS NOT NULL;
      CREATE INDEX waits_open ON waits (expires_at) INCLUDE (kind) WHERE outcome_seq IS NULL;

      -- Work that follows from a step, and is stored with it.
      CREATE TABLE outbox (
        position bigserial PRIMARY KEY,
        id uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
        run_id uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
        topic text NOT NULL,
        key text,
        lane text,
        payload json NOT NULL DEFAULT '{}',
        status text NOT NULL DEFAULT 'pending',
        tries integer NOT NULL DEFAULT 0,
        last_error text,
        due_at timestamptz NOT NULL DEFAULT now(),
        created_at timestamptz NOT NULL DEFAULT now(),
        UNIQUE (run_id, topic, key)
      );
      CREATE INDEX outbox_due ON outbox (topic, due_at) WHERE status = 'pending';
      CREATE INDEX outbox_by_lane ON outbox (lane, position) WHERE lane IS NOT NULL;
      CREATE INDEX outbox_by_status ON outbox (status, position);
      INSERT INTO outbox (run_id, topic, lane, tries, due_at)
        SELECT run_id, 'extraction', user_id, tries, due_at FROM extractions ORDER BY position;
      DROP TABLE extractions;

      CREATE TABLE schedules (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        position bigserial NOT NULL UNIQUE,
        -- Whose runs it starts: its end user's, or else the account's that made it.
        user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
        end_user text,
        session_id uuid REFERENCES sessions ON DELETE CASCADE,
        agent text NOT NULL,
        message text NOT NULL,
        cron text,
        at text,
        timezone text NOT NULL,
        paused boolean NOT NULL,
        next_at timestamptz,
        last_run_id uuid,
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX schedules_due ON schedules (next_at) WHERE next_at IS NOT NULL;
      CREATE INDEX schedules_by_user ON schedules (user_id);
      CREATE INDEX schedules_by_session ON schedules (session_id) WHERE session_id IS NOT NULL;
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Waiting runs and schedules have no place in the older schema. Restore a backup.'));
  }
}
