import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';
import type { Ending, RunOptions, RunStatus, Trigger } from './step.types.js';

export const RATINGS = ['up', 'down'] as const;

export interface Feedback {
  rating: (typeof RATINGS)[number];
  comment: string | null;
}

/** Read through TypeORM, and changed only by the statements of this library. */
@Entity('runs')
export class Run {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column('uuid') session_id!: string;
  @Column('uuid') user_id!: string;
  @Column('text', { nullable: true }) agent!: string | null;
  @Column('text') trigger!: Trigger;
  /** This and the next three are for inner runs: children and background calls. */
  @Column('uuid', { nullable: true }) parent_run_id!: string | null;
  /** How many agents stand above it. */
  @Column('smallint') depth!: number;
  @Column('uuid', { nullable: true }) root_session_id!: string | null;
  /** The agent of the conversation, whose daily budget it spends. */
  @Column('text', { nullable: true }) root_agent!: string | null;
  /** Its place in the session, from 1 without gaps. */
  @Column('integer') turn!: number;
  @Column('text') user_message!: string;
  /** Whether the run before it had already ended with a question when this one was submitted. */
  @Column('boolean') is_answer!: boolean;
  @Column('json') options!: RunOptions;
  /** An agent's version. In a plain session it is null until the run begins. */
  @Column('text', { nullable: true }) spec_id!: string | null;
  @Column('text') request_id!: string;
  @Column('text', { nullable: true }) idempotency_key!: string | null;
  @Column('text', { nullable: true }) request_hash!: string | null;
  @Column('text') status!: RunStatus;
  /** Says what the status does, in a column that changes seldom and so can have an index. */
  @Column('boolean') is_parked!: boolean;
  /** Raised by every claim. A write that names an older one changes nothing. */
  @Column('integer') fence!: number;
  /** Raised by every takeover. */
  @Column('integer') attempt!: number;
  /** Takeovers since the run last made progress. */
  @Column('integer') stalls!: number;
  /** Null while no worker has a claim: queued, parked, just approved or ended. */
  @Column('timestamptz', { nullable: true }) lease_until!: Date | null;
  /** Time in workers' hands, which is what `RUN_TIMEOUT` bounds. */
  @Column('integer') active_ms!: number;
  @Column('integer') step_count!: number;
  @Column('integer') tokens_used!: number;
  @Column('integer') reasoning_tokens!: number;
  @Column('integer') cached_tokens!: number;
  /** Null if the price of any of its replies is unknown. */
  @Column('double precision', { nullable: true }) cost_usd!: number | null;
  @Column('json', { nullable: true }) feedback!: Feedback | null;
  /** A user's id would not tell, since a session token has its account's. */
  @Column('boolean') is_rated_by_customer!: boolean;
  /** A copy of the last step, so that statuses and messages need no join. */
  @Column('json', { nullable: true }) ending!: Ending | null;
  @Column('timestamptz') created_at!: Date;
  @Column('timestamptz', { nullable: true }) completed_at!: Date | null;
}
