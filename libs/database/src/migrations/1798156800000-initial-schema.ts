import type { MigrationInterface, QueryRunner } from 'typeorm';

export class InitialSchema1798156800000 implements MigrationInterface {
  readonly name = 'InitialSchema1798156800000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE users (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        email text NOT NULL UNIQUE,
        username text,
        password_hash text NOT NULL,
        memory_version integer NOT NULL DEFAULT 0,
        created_at timestamptz NOT NULL DEFAULT now()
      );

      CREATE TABLE api_keys (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        position bigserial NOT NULL,
        user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
        name text NOT NULL,
        key_hash text NOT NULL UNIQUE,
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX api_keys_by_user ON api_keys (user_id, position);

      CREATE TABLE sessions (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        position bigserial NOT NULL,
        user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
        username text,
        name text,
        system_prompt text,
        tools_enabled text[] NOT NULL DEFAULT '{}',
        model text,
        grounding text NOT NULL DEFAULT 'declared',
        memory boolean NOT NULL DEFAULT true,
        last_turn integer NOT NULL DEFAULT 0,
        cleared_turn integer NOT NULL DEFAULT 0,
        summary text,
        summary_turn integer NOT NULL DEFAULT 0,
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX sessions_by_user ON sessions (user_id, position);

      -- No index holds a column that a step changes, so appending one rewrites no index of runs.
      CREATE TABLE runs (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        session_id uuid NOT NULL REFERENCES sessions ON DELETE CASCADE,
        user_id uuid NOT NULL,
        turn integer NOT NULL,
        user_message text NOT NULL,
        is_answer boolean NOT NULL,
        options json NOT NULL,
        request_id text NOT NULL,
        idempotency_key text,
        request_hash text,
        status text NOT NULL DEFAULT 'queued',
        fence integer NOT NULL DEFAULT 0,
        attempt integer NOT NULL DEFAULT 1,
        stalls integer NOT NULL DEFAULT 0,
        lease_until timestamptz,
        active_ms integer NOT NULL DEFAULT 0,
        step_count integer NOT NULL DEFAULT 0,
        tokens_used integer NOT NULL DEFAULT 0,
        reasoning_tokens integer NOT NULL DEFAULT 0,
        ending json,
        created_at timestamptz NOT NULL DEFAULT now(),
        completed_at timestamptz,
        UNIQUE (session_id, turn)
      ) WITH (fillfactor = 70);
      CREATE UNIQUE INDEX runs_by_idempotency_key ON runs (session_id, idempotency_key) WHERE idempotency_key IS NOT NULL;
      CREATE INDEX runs_unfinished ON runs (session_id, turn) WHERE completed_at IS NULL;
      CREATE INDEX runs_unfinished_by_user ON runs (user_id) WHERE completed_at IS NULL;

      -- json, not jsonb: it keeps the order of keys, so a replay is the very text that was streamed.
      CREATE TABLE steps (
        run_id uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
        seq integer NOT NULL,
        size integer NOT NULL,
        occurred_at timestamptz NOT NULL,
        step_type text NOT NULL,
        payload json NOT NULL,
        detail json,
        -- How many deltas were sent since the step before.
        deltas integer,
        PRIMARY KEY (run_id, seq)
      );

      -- A search reads every vector of a user's. One that fits in its row's page costs no second lookup.
      CREATE TABLE memories (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        position bigserial NOT NULL,
        user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
        content text NOT NULL,
        content_hash bytea NOT NULL,
        lexemes tsvector NOT NULL,
        embedding vector,
        embedding_model text,
        -- A column of its own, because vector_dims would fetch each vector a second time.
        embedding_size integer GENERATED ALWAYS AS (vector_dims(embedding)) STORED,
        embed_after timestamptz,
        embed_failures integer NOT NULL DEFAULT 0,
        source_run_id uuid,
        created_at timestamptz NOT NULL DEFAULT now(),
        UNIQUE (user_id, content_hash)
      ) WITH (toast_tuple_target = 8160);
      CREATE INDEX memories_by_user ON memories (user_id, position);
      CREATE INDEX memories_by_model ON memories (coalesce(embedding_model, ''));

      CREATE TABLE extractions (
        run_id uuid PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
        position bigserial NOT NULL,
        user_id uuid NOT NULL,
        tries integer NOT NULL DEFAULT 0,
        due_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX extractions_by_user ON extractions (user_id, position);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE extractions, memories, steps, runs, sessions, api_keys, users');
  }
}
