import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Specs1798416000000 implements MigrationInterface {
  readonly name = 'Specs1798416000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- A plain session's spec holds its user's text, so it belongs to that session and goes with it.
      CREATE TABLE specs (
        id text PRIMARY KEY,
        session_id uuid REFERENCES sessions ON DELETE CASCADE,
        body json NOT NULL
      );
      CREATE INDEX specs_by_session ON specs (session_id);

      -- No foreign key: every run of an agent would lock the same row.
      ALTER TABLE runs ADD COLUMN spec_id text;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE runs DROP COLUMN spec_id; DROP TABLE specs');
  }
}
