import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

@Entity('users')
export class User {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column('text', { unique: true }) email!: string;
  @Column('text', { nullable: true }) username!: string | null;
  @Column('text') password_hash!: string;
  /** Raised by every change to the user's memories. */
  @Column('integer', { default: 0 }) memory_version!: number;
  @Column('timestamptz', { default: () => 'now()' }) created_at!: Date;
}
