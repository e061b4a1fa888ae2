import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

@Entity('memories')
export class Memory {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column({ type: 'bigint', generated: 'increment' }) position!: string;
  @Column('uuid') user_id!: string;
  @Column('text') content!: string;
  @Column('bytea', { select: false }) content_hash!: Buffer;
  @Column('tsvector', { select: false }) lexemes!: string;
  /** Of the rules that made the lexemes. */
  /** Of any size, and comparable only with vectors of the same model. */
  @Column('vector', { select: false, nullable: true }) embedding!: number[] | null;
  @Column('text', { select: false, nullable: true }) embedding_model!: string | null;
  /** Not a foreign key: a memory outlives the session that it came from. */
  @Column('uuid', { nullable: true }) source_run_id!: string | null;
  /** Stored by an agent that is not public. */
  @Column('boolean') is_private!: boolean;
  @Column('timestamptz') created_at!: Date;
}

export type MemoryRecord = Pick<Memory, 'id' | 'content' | 'source_run_id' | 'created_at'>;
export type FoundMemory = MemoryRecord & { score: number };
