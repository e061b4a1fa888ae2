import type { MigrationInterface, QueryRunner } from 'typeorm';

export class People1799539200000 implements MigrationInterface {
  readonly name = 'People1799539200000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE sessions
        ADD COLUMN mode text NOT NULL DEFAULT 'agent',
        ADD COLUMN handoff_reason text,
        ADD COLUMN handed_off_at timestamptz,
        ADD COLUMN waiting_since timestamptz,
        ADD COLUMN assignee uuid;
      CREATE INDEX sessions_with_staff ON sessions (waiting_since) WHERE mode = 'human';
      DROP INDEX sessions_by_chat_key;
      CREATE UNIQUE INDEX sessions_by_chat_key ON sessions (user_id, agent, chat_key) NULLS NOT DISTINCT
        WHERE chat_key IS NOT NULL;

      ALTER TABLE runs
        ADD COLUMN is_for_staff boolean NOT NULL DEFAULT false,
        ADD COLUMN joined integer NOT NULL DEFAULT 0;

      -- The messages that joined a run under way.
      CREATE TABLE inbox (
        run_id uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
        place integer NOT NULL,
        session_id uuid NOT NULL,
        message text NOT NULL,
        options json NOT NULL,
        message_id text,
        idempotency_key text,
        request_hash text,
        PRIMARY KEY (run_id, place)
      );
      CREATE UNIQUE INDEX inbox_by_idempotency_key ON inbox (session_id, idempotency_key) WHERE idempotency_key IS NOT NULL;

      ALTER TABLE users ADD COLUMN is_visitor boolean NOT NULL DEFAULT false;
      CREATE INDEX users_visitors ON users (created_at) WHERE is_visitor;

      ALTER TABLE schedules ADD COLUMN skipped text, ADD COLUMN idempotency_key text UNIQUE;
      ALTER TABLE outbox ADD COLUMN tried_at timestamptz;

      -- A file of staff's is attached in a customer's session. Whoever attaches one has been checked by then.
      CREATE OR REPLACE FUNCTION note_attachments() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        INSERT INTO attachments (file_id, session_id)
        SELECT id, NEW.session_id FROM files
        WHERE id = ANY (ARRAY(
          SELECT (item->>'id')::uuid
          FROM (SELECT NEW.options AS message UNION ALL SELECT json_array_elements(NEW.options->'history')) AS messages,
            json_array_elements(message->'attachments') AS item
        ))
        FOR KEY SHARE
        ON CONFLICT DO NOTHING;
        RETURN NULL;
      END $$;
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error("An older release would take staff's words for a customer's. Restore a backup."));
  }
}
