import type { MigrationInterface, QueryRunner } from 'typeorm';

export class ChatsAndReplacements1798761600000 implements MigrationInterface {
  readonly name = 'ChatsAndReplacements1798761600000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE sessions
        ADD COLUMN chat_key text,
        ADD COLUMN replacing_turn integer NOT NULL DEFAULT 0;
      CREATE UNIQUE INDEX sessions_by_chat_key ON sessions (user_id, agent, chat_key) WHERE chat_key IS NOT NULL;

      -- A run is replaced if a later one says so. No row but the new one is written, so no run can be missed.
      ALTER TABLE runs
        ADD COLUMN replaces_from integer,
        ADD COLUMN message_id text,
        ADD COLUMN refused_at timestamptz;
      CREATE INDEX runs_replacing ON runs (session_id, turn) INCLUDE (replaces_from) WHERE replaces_from IS NOT NULL;
      CREATE INDEX runs_by_message ON runs (session_id, message_id, turn) WHERE message_id IS NOT NULL;
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Replaced runs would come back in the older schema. Restore a backup.'));
  }
}
