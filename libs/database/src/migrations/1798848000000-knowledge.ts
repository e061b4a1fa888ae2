import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Knowledge1798848000000 implements MigrationInterface {
  readonly name = 'Knowledge1798848000000';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- The counts here and in knowledge_terms are what BM25 needs. A write to a base locks its row.
      CREATE TABLE knowledge_bases (
        id serial PRIMARY KEY,
        name text NOT NULL UNIQUE,
        passages integer NOT NULL DEFAULT 0,
        terms double precision NOT NULL DEFAULT 0
      );

      CREATE TABLE knowledge_terms (
        base_id integer NOT NULL,
        term text COLLATE "C" NOT NULL,
        passages integer NOT NULL,
        PRIMARY KEY (base_id, term)
      ) WITH (fillfactor = 70);

      CREATE TABLE knowledge_documents (
        position bigserial PRIMARY KEY,
        base_id integer NOT NULL REFERENCES knowledge_bases,
        id text NOT NULL,
        title text NOT NULL,
        url text,
        version text NOT NULL,
        passages integer NOT NULL,
        updated_at timestamptz NOT NULL DEFAULT now(),
        UNIQUE (base_id, id)
      );
      CREATE INDEX knowledge_documents_in_order ON knowledge_documents (base_id, position);

      -- Each base gets a partition of these two, and so indexes of its own: a filtered approximate index returns too few.
      CREATE TABLE knowledge_passages (
        id bigserial,
        base_id integer NOT NULL,
        document bigint NOT NULL,
        -- The document's title and the heading above the passage, which are searched with it.
        heading text NOT NULL,
        text text NOT NULL,
        lexemes tsvector NOT NULL,
        PRIMARY KEY (id, base_id)
      ) PARTITION BY LIST (base_id);
      CREATE INDEX knowledge_passages_by_document ON knowledge_passages (document);
      -- Every search reads the whole pending list.
      CREATE INDEX knowledge_passages_by_term ON knowledge_passages USING gin (lexemes)
        WITH (gin_pending_list_limit = 256);

      -- Apart from the passages, so that storing a vector does not index their keywords again.
      CREATE TABLE knowledge_vectors (
        id bigint NOT NULL,
        base_id integer NOT NULL,
        embedding_model text,
        sketch vector(384),
        embedding vector,
        embed_after timestamptz,
        embed_failures integer NOT NULL DEFAULT 0,
        PRIMARY KEY (id, base_id)
      ) PARTITION BY LIST (base_id);
      CREATE INDEX knowledge_vectors_by_model ON knowledge_vectors (coalesce(embedding_model, ''));
      CREATE INDEX knowledge_vectors_by_sketch ON knowledge_vectors USING hnsw (sketch vector_ip_ops);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(
      'DROP TABLE knowledge_vectors, knowledge_passages, knowledge_documents, knowledge_terms, knowledge_bases',
    );
  }
}
