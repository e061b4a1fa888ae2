import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Functions1799452800000 implements MigrationInterface {
  readonly name = 'Functions1799452800000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE users ADD COLUMN private jsonb NOT NULL DEFAULT '{}';
      INSERT INTO users (id, role) VALUES ('00000000-0000-4000-8000-000000000001', 'team') ON CONFLICT DO NOTHING;

      ALTER TABLE sessions ADD COLUMN is_internal boolean NOT NULL DEFAULT false;

      ALTER TABLE runs ADD COLUMN is_held_back boolean NOT NULL DEFAULT false, ADD COLUMN variant text;
      CREATE INDEX runs_by_variant ON runs (variant, created_at, id) WHERE variant IS NOT NULL;
      CREATE INDEX runs_rated_by_variant ON runs (variant, (feedback->>'rating'), created_at)
        WHERE variant IS NOT NULL AND feedback IS NOT NULL;

      ALTER TABLE usage_totals
        ADD COLUMN variant text NOT NULL DEFAULT '',
        -- The runs that were given this variant.
        ADD COLUMN labelled bigint NOT NULL DEFAULT 0,
        DROP CONSTRAINT usage_totals_pkey,
        ADD PRIMARY KEY (day, paying_agent, agent, model, variant, shard);
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('An older release would show a model what was turned away. Restore a backup.'));
  }
}
