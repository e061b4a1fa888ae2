import type { MigrationInterface, QueryRunner } from 'typeorm';

export class SafeDefaults1799193600000 implements MigrationInterface {
  readonly name = 'SafeDefaults1799193600000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(String.raw`
      -- The name and attributes that an end user's token was made with. Its holder can read a token, and so not these.
      CREATE TABLE profiles (
        id uuid PRIMARY KEY,
        user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
        body jsonb NOT NULL,
        expires_at timestamptz NOT NULL
      );
      CREATE INDEX profiles_by_user ON profiles (user_id);
      CREATE INDEX profiles_by_expiry ON profiles (expires_at);

      ALTER TABLE runs ADD COLUMN profile jsonb, ADD COLUMN staff_feedback json;
      CREATE INDEX runs_by_staff_rating ON runs ((staff_feedback->>'rating'), created_at, id)
        WHERE staff_feedback IS NOT NULL;

      -- A child's use counts towards the budget of its conversation's agent.
      ALTER TABLE usage_totals ADD COLUMN paying_agent text;
      UPDATE usage_totals SET paying_agent = agent;
      ALTER TABLE usage_totals
        DROP CONSTRAINT usage_totals_pkey,
        ADD PRIMARY KEY (day, paying_agent, agent, model, shard);

      ALTER TABLE memories
        ADD COLUMN is_private boolean NOT NULL DEFAULT false,
        -- The runs that gave it again, after its source.
        ADD COLUMN later_run_ids uuid[] NOT NULL DEFAULT '{}';
      -- A private memory has a longer hash, so that storing its text tells its user nothing.
      UPDATE memories SET is_private = true, content_hash = content_hash || '\x01'::bytea
      FROM runs JOIN specs ON specs.id = spec_id
      WHERE runs.id = source_run_id AND runs.agent IS NOT NULL AND specs.body->>'public' = 'false';

      ALTER TABLE knowledge_documents ADD COLUMN is_synced boolean NOT NULL DEFAULT false;
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('An older release would show private memories. Restore a backup.'));
  }
}
