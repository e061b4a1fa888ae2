import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { notFound } from '#core';
import { Database } from '#database';

/** A base's own tables. A search names them, so that no plan but one on their indexes is open to it. */
export const passagesOf = (baseId: number): string => `knowledge_passages_${baseId}`;
export const vectorsOf = (baseId: number): string => `knowledge_vectors_${baseId}`;

/** The config declares a base. It is stored from its first document on. */
@Injectable()
export class Bases {
  constructor(
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  /** Gives nothing for a base that has never had a document. */
  async idOf(name: string): Promise<number | undefined> {
    if (!Object.hasOwn(this.config.file.knowledge, name)) throw notFound('knowledge base');
    const [base] = await this.database.query<{ id: number }>('SELECT id FROM knowledge_bases WHERE name = $1', [name]);
    return base?.id;
  }

  async open(name: string): Promise<number> {
    return (await this.idOf(name)) ?? (await this.create(name)) ?? this.open(name);
  }

  /** Gives nothing if another process was first. */
  private create(name: string): Promise<number | undefined> {
    return this.database.transaction(async (connection) => {
      const sql = 'INSERT INTO knowledge_bases (name) VALUES ($1) ON CONFLICT DO NOTHING RETURNING id';
      const [base] = await connection.query<{ id: number }>(sql, [name]);
      if (!base) return undefined;
      const partitions = { knowledge_passages: passagesOf(base.id), knowledge_vectors: vectorsOf(base.id) };
      for (const [table, partition] of Object.entries(partitions)) {
        // A row that fits in its page costs no second lookup. Attaching, unlike PARTITION OF, holds up no other base.
        await connection.query(
          `CREATE TABLE ${partition} (LIKE ${table} INCLUDING DEFAULTS) WITH (toast_tuple_target = 8160)`,
        );
        await connection.query(`ALTER TABLE ${table} ATTACH PARTITION ${partition} FOR VALUES IN (${base.id})`);
      }
      return base.id;
    });
  }
}
