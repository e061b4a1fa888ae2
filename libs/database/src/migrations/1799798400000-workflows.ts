import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Workflows1799798400000 implements MigrationInterface {
  readonly name = 'Workflows1799798400000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE schedules ADD COLUMN workflow text, ADD COLUMN input json,
        ALTER COLUMN agent DROP NOT NULL, ALTER COLUMN message DROP NOT NULL
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error("An older release would put a workflow's run to a model. Restore a backup."));
  }
}
