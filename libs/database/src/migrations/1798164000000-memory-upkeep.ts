import type { MigrationInterface, QueryRunner } from 'typeorm';

export class MemoryUpkeep1798164000000 implements MigrationInterface {
  readonly name = 'MemoryUpkeep1798164000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- The size has a column of its own because vector_dims would fetch each vector a second time.
      ALTER TABLE memories
        ADD embedding_size integer GENERATED ALWAYS AS (vector_dims(embedding)) STORED,
        ADD embed_after timestamptz,
        ADD embed_failures integer NOT NULL DEFAULT 0;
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
    await runner.query(`
      DROP TABLE extractions;
      DROP INDEX memories_by_model;
      ALTER TABLE memories DROP embedding_size, DROP embed_after, DROP embed_failures;
    `);
  }
}
