import type { MigrationInterface, QueryRunner } from 'typeorm';

export class SessionSummary1798160400000 implements MigrationInterface {
  readonly name = 'SessionSummary1798160400000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE sessions ADD summary text, ADD summary_turn integer NOT NULL DEFAULT 0;
      UPDATE sessions SET summary_turn = cleared_turn;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE sessions DROP summary, DROP summary_turn');
  }
}
