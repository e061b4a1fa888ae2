import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

@Entity('api_keys')
export class ApiKey {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column({ type: 'bigint', generated: 'increment' }) position!: string;
  @Column('uuid') user_id!: string;
  @Column('text') name!: string;
  @Column('text', { unique: true }) key_hash!: string;
  @Column('timestamptz', { default: () => 'now()' }) created_at!: Date;
}
