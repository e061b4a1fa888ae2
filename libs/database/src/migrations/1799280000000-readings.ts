import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Readings1799280000000 implements MigrationInterface {
  readonly name = 'Readings1799280000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE files ADD left_out text[] NOT NULL DEFAULT '{}';

      -- A file that is passed to a child belongs to the conversation, and goes when that is deleted.
      CREATE OR REPLACE TRIGGER note_attachments AFTER INSERT ON runs FOR EACH ROW
        WHEN (NEW.root_session_id IS NULL AND NEW.options::text LIKE '%"attachments"%')
        EXECUTE FUNCTION note_attachments();

      -- What its passages were cut from. It is null until a worker has cut an older release's document again.
      ALTER TABLE knowledge_documents ADD markdown text;
      CREATE INDEX knowledge_documents_to_cut ON knowledge_documents (position) WHERE markdown IS NULL;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE knowledge_documents DROP markdown; ALTER TABLE files DROP left_out');
  }
}
