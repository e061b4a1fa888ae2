import type { MigrationInterface, QueryRunner } from 'typeorm';

export class StableRequests1799020800000 implements MigrationInterface {
  readonly name = 'StableRequests1799020800000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- The time that the model is told with a message, in every request that holds it.
      ALTER TABLE runs ADD COLUMN began_at timestamptz;
      ALTER TABLE sessions ADD COLUMN cut_turn integer NOT NULL DEFAULT 0;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE runs DROP COLUMN began_at; ALTER TABLE sessions DROP COLUMN cut_turn');
  }
}
