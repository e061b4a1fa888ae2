import type { MigrationInterface, QueryRunner } from 'typeorm';

export class ApiKeys1798167600000 implements MigrationInterface {
  readonly name = 'ApiKeys1798167600000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE api_keys (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        position bigserial NOT NULL,
        user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
        name text NOT NULL,
        key_hash text NOT NULL UNIQUE,
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX api_keys_by_user ON api_keys (user_id, position);
      CREATE INDEX runs_unfinished_by_user ON runs (user_id) WHERE completed_at IS NULL;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE api_keys; DROP INDEX runs_unfinished_by_user');
  }
}
