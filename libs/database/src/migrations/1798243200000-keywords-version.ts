import type { MigrationInterface, QueryRunner } from 'typeorm';

/** The default also marks what an older process writes during a rolling deploy. */
export class KeywordsVersion1798243200000 implements MigrationInterface {
  readonly name = 'KeywordsVersion1798243200000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE memories ADD COLUMN keywords_version smallint NOT NULL DEFAULT 1');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE memories DROP COLUMN keywords_version');
  }
}
