import type { MigrationInterface, QueryRunner } from 'typeorm';

export class SubmissionsAndDeletions1798329600000 implements MigrationInterface {
  readonly name = 'SubmissionsAndDeletions1798329600000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Only its growth matters: it shows a submission how many others overtook it.
      ALTER TABLE users ADD COLUMN submissions bigint NOT NULL DEFAULT 0;

      CREATE TABLE deleted_memories (
        user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
        source_run_id uuid,
        word_hashes integer[] NOT NULL,
        deleted_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX deleted_memories_by_user ON deleted_memories (user_id);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE deleted_memories; ALTER TABLE users DROP COLUMN submissions');
  }
}
