import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

@Entity('api_keys')
export class ApiKey {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column({ type: 'bigint', generated: 'increment' }) position!: string;
  @Column('uuid') user_id!: string;
  @Column('text') name!: string;
  @Column('text', { unique: true }) key_hash!: string;
  /** The key's first characters. A key of an earlier release may have none. */
  @Column('text', { nullable: true }) prefix!: string | null;
  @Column('timestamptz', { nullable: true }) last_used_at!: Date | null;
  @Column('timestamptz', { default: () => 'now()' }) created_at!: Date;
}
