import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Files1798675200000 implements MigrationInterface {
  readonly name = 'Files1798675200000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE files (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        position bigserial NOT NULL,
        user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
        -- Set if it came with a session's token.
        session_id uuid,
        name text NOT NULL,
        media_type text NOT NULL,
        size integer NOT NULL,
        hash bytea NOT NULL,
        -- Null for an image.
        text text,
        -- Whether it came as a data URL.
        is_inline boolean NOT NULL,
        -- False until its last chunk is stored.
        is_whole boolean NOT NULL DEFAULT false,
        used_at timestamptz NOT NULL DEFAULT now(),
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX files_by_user ON files (user_id, position);
      CREATE INDEX files_by_hash ON files (user_id, hash);
      CREATE INDEX files_by_use ON files (used_at);
      CREATE INDEX files_unfinished ON files (created_at) WHERE NOT is_whole;
      CREATE UNIQUE INDEX files_inline_once ON files (user_id, hash, session_id) NULLS NOT DISTINCT
        WHERE is_inline AND is_whole;

      CREATE TABLE file_chunks (
        file_id uuid NOT NULL REFERENCES files ON DELETE CASCADE,
        seq integer NOT NULL,
        bytes bytea NOT NULL,
        PRIMARY KEY (file_id, seq)
      );
      -- Most files are compressed already.
      ALTER TABLE file_chunks ALTER COLUMN bytes SET STORAGE EXTERNAL;

      -- The sessions in which a file is attached. A trigger keeps it, so it holds however a run is inserted.
      CREATE TABLE attachments (
        file_id uuid NOT NULL REFERENCES files ON DELETE CASCADE,
        session_id uuid NOT NULL REFERENCES sessions ON DELETE CASCADE,
        PRIMARY KEY (file_id, session_id)
      );
      CREATE INDEX attachments_by_session ON attachments (session_id);

      CREATE FUNCTION note_attachments() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        INSERT INTO attachments (file_id, session_id)
        SELECT id, NEW.session_id FROM files
        WHERE user_id = NEW.user_id AND id = ANY (ARRAY(
          SELECT (item->>'id')::uuid
          FROM (SELECT NEW.options AS message UNION ALL SELECT json_array_elements(NEW.options->'history')) AS messages,
            json_array_elements(message->'attachments') AS item
        ))
        FOR KEY SHARE
        ON CONFLICT DO NOTHING;
        RETURN NULL;
      END $$;
      CREATE TRIGGER note_attachments AFTER INSERT ON runs FOR EACH ROW
        WHEN (NEW.options::text LIKE '%"attachments"%') EXECUTE FUNCTION note_attachments();
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP FUNCTION note_attachments CASCADE; DROP TABLE attachments, file_chunks, files');
  }
}
