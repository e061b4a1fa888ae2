import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';
import type { Attributes, Role } from './caller.js';

/** An account, which has an email and a password, or an end user, who has an `external_id`. */
@Entity('users')
export class User {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column({ type: 'bigint', generated: 'increment' }) position!: string;
  @Column('text') role!: Role;
  @Column('text', { unique: true, nullable: true }) email!: string | null;
  @Column('text', { nullable: true }) username!: string | null;
  @Column('text', { nullable: true }) password_hash!: string | null;
  /** It never changes. */
  @Column('text', { nullable: true }) tenant!: string | null;
  /** Unique in its tenant. */
  @Column('text', { nullable: true }) external_id!: string | null;
  @Column('jsonb') attributes!: Attributes;
  /** For the team's own code. */
  @Column('jsonb') private!: object;
  /** An end user who came with no token. */
  @Column('boolean', { default: false }) is_visitor!: boolean;
  /** Raising it ends every token that this server has signed for the user. */
  @Column('integer', { default: 0 }) token_version!: number;
  /** Raised by every change to the user's memories. */
  @Column('integer', { default: 0 }) memory_version!: number;
  @Column('timestamptz', { default: () => 'now()' }) created_at!: Date;
}
