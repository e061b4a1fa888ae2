import type { MigrationInterface, QueryRunner } from 'typeorm';

export class KeyDetails1798934400000 implements MigrationInterface {
  readonly name = 'KeyDetails1798934400000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE api_keys ADD COLUMN prefix text, ADD COLUMN last_used_at timestamptz');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE api_keys DROP COLUMN prefix, DROP COLUMN last_used_at');
  }
}
