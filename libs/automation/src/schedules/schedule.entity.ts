import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';
import type { RunStatus } from '#runs';

export const SKIPS = ['busy', 'agent_removed', 'session_deleted', 'budget_exceeded'] as const;

@Entity('schedules')
export class Schedule {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column({ type: 'bigint', generated: 'increment' }) position!: string;
  /** Whose runs it starts: its end user's, or else an admin's. */
  @Column('uuid') user_id!: string;
  @Column('text', { nullable: true }) end_user!: string | null;
  /** That user's. */
  @Column('text', { nullable: true }) tenant!: string | null;
  /** Without one, each run has a new session. */
  @Column('uuid', { nullable: true }) session_id!: string | null;
  /** It has these two, or the next two. */
  @Column('text', { nullable: true }) agent!: string | null;
  @Column('text', { nullable: true }) message!: string | null;
  @Column('text', { nullable: true }) workflow!: string | null;
  @Column('json', { nullable: true }) input!: object | null;
  @Column('text', { nullable: true }) cron!: string | null;
  /** As it was written. With no offset it is read in `timezone`. */
  @Column('text', { nullable: true }) at!: string | null;
  @Column('text') timezone!: string;
  @Column('boolean') paused!: boolean;
  /** Null while it is paused, and once it has no time left. */
  @Column('timestamptz', { nullable: true }) next_at!: Date | null;
  @Column('uuid', { nullable: true }) last_run_id!: string | null;
  /** Why its latest time started no run. */
  @Column('text', { nullable: true }) skipped!: (typeof SKIPS)[number] | null;
  @Column('text', { nullable: true }) idempotency_key!: string | null;
  @Column('timestamptz', { default: () => 'now()' }) created_at!: Date;
}

/** What an admin chooses. */
export type ScheduleFields = Pick<
  Schedule,
  | 'agent'
  | 'message'
  | 'workflow'
  | 'input'
  | 'cron'
  | 'at'
  | 'timezone'
  | 'end_user'
  | 'tenant'
  | 'session_id'
  | 'paused'
>;

export type ShownSchedule = Omit<Schedule, 'position' | 'user_id' | 'idempotency_key'> & {
  next_times: Date[];
  last_run_status: RunStatus | null;
};
