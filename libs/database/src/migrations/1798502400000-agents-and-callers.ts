import type { MigrationInterface, QueryRunner } from 'typeorm';

const COUNTERS = `
  runs bigint NOT NULL,
  failures bigint NOT NULL,
  input_tokens bigint NOT NULL,
  output_tokens bigint NOT NULL,
  cached_tokens bigint NOT NULL,
  cost_usd double precision`;

export class AgentsAndCallers1798502400000 implements MigrationInterface {
  readonly name = 'AgentsAndCallers1798502400000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- An end user is a user with an outside id, and neither email nor password.
      ALTER TABLE users
        ALTER COLUMN email DROP NOT NULL,
        ALTER COLUMN password_hash DROP NOT NULL,
        ADD COLUMN position bigserial NOT NULL,
        ADD COLUMN role text NOT NULL DEFAULT 'member',
        ADD COLUMN token_version integer NOT NULL DEFAULT 0,
        ADD COLUMN external_id text COLLATE "C" UNIQUE,
        ADD COLUMN attributes jsonb NOT NULL DEFAULT '{}';
      CREATE INDEX users_by_role ON users (role, position);

      ALTER TABLE sessions
        ADD COLUMN agent text,
        ADD COLUMN end_user text,
        ADD COLUMN metadata json,
        ADD COLUMN is_hidden boolean NOT NULL DEFAULT false;
      CREATE INDEX sessions_by_agent ON sessions (agent, position) WHERE agent IS NOT NULL;
      CREATE INDEX sessions_by_end_user ON sessions (end_user, position) WHERE end_user IS NOT NULL;
      CREATE INDEX sessions_by_age ON sessions (created_at);

      ALTER TABLE runs
        ADD COLUMN agent text,
        ADD COLUMN cached_tokens integer NOT NULL DEFAULT 0,
        ADD COLUMN cost_usd double precision,
        ADD COLUMN feedback json,
        ADD COLUMN is_rated_by_customer boolean NOT NULL DEFAULT false;
      CREATE INDEX runs_by_user ON runs (user_id, created_at, id);
      CREATE INDEX runs_of_agents ON runs (created_at, id) WHERE agent IS NOT NULL;
      CREATE INDEX runs_by_agent ON runs (agent, created_at, id) WHERE agent IS NOT NULL;
      CREATE INDEX runs_by_rating ON runs ((feedback->>'rating'), created_at, id) WHERE feedback IS NOT NULL;
      -- By the ending, which changes once, where the status changes with every claim.
      CREATE INDEX runs_by_ending ON runs ((ending->>'step_type'), created_at, id)
        WHERE ending->>'step_type' <> 'final_answer';
      CREATE INDEX runs_by_agent_and_ending ON runs (agent, (ending->>'step_type'), created_at, id)
        WHERE agent IS NOT NULL AND ending->>'step_type' <> 'final_answer';

      -- A call that parked its run: the step that says so, and the one that ended the wait.
      CREATE TABLE waits (
        run_id uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
        call_id text NOT NULL,
        position bigserial NOT NULL,
        user_id uuid NOT NULL,
        agent text,
        approver text,
        seq integer NOT NULL,
        outcome_seq integer,
        PRIMARY KEY (run_id, call_id)
      );
      CREATE INDEX waits_by_user ON waits (user_id, (outcome_seq IS NULL), position);
      CREATE INDEX waits_of_agents ON waits ((outcome_seq IS NULL), position) WHERE agent IS NOT NULL;
      INSERT INTO waits (run_id, call_id, user_id, seq, outcome_seq)
        SELECT asked.run_id, asked.payload->>'call_id', user_id, asked.seq, decided.seq
        FROM steps AS asked JOIN runs ON runs.id = asked.run_id
        LEFT JOIN steps AS decided ON decided.run_id = asked.run_id AND decided.step_type = 'approval'
          AND decided.payload->>'call_id' = asked.payload->>'call_id'
        WHERE asked.step_type = 'needs_approval' AND (decided.seq IS NOT NULL OR completed_at IS NULL)
        ORDER BY asked.occurred_at
        ON CONFLICT DO NOTHING;

      -- Sums by UTC day. They outlive the sessions that they count.
      CREATE TABLE usage_by_user (
        user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
        agent text NOT NULL,
        day date NOT NULL,
        ${COUNTERS},
        PRIMARY KEY (user_id, agent, day)
      ) WITH (fillfactor = 70);
      -- Each sum is spread over shards, so that one commit seldom waits for another.
      CREATE TABLE usage_totals (
        day date NOT NULL,
        agent text NOT NULL,
        model text NOT NULL,
        shard integer NOT NULL,
        first_replies bigint NOT NULL,
        ${COUNTERS},
        PRIMARY KEY (day, agent, model, shard)
      ) WITH (fillfactor = 70);
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('End users and agents have no place in the older schema. Restore a backup.'));
  }
}
