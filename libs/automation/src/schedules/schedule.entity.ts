import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

@Entity('schedules')
export class Schedule {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column({ type: 'bigint', generated: 'increment' }) position!: string;
  /** Whose runs it starts: its end user's, or else an admin's. */
  @Column('uuid') user_id!: string;
  @Column('text', { nullable: true }) end_user!: string | null;
  /** Without one, each run has a new session. */
  @Column('uuid', { nullable: true }) session_id!: string | null;
  @Column('text') agent!: string;
  @Column('text') message!: string;
  @Column('text', { nullable: true }) cron!: string | null;
  /** As it was written. With no offset it is read in `timezone`. */
  @Column('text', { nullable: true }) at!: string | null;
  @Column('text') timezone!: string;
  @Column('boolean') paused!: boolean;
  /** Null while it is paused, and once it has no time left. */
  @Column('timestamptz', { nullable: true }) next_at!: Date | null;
  @Column('uuid', { nullable: true }) last_run_id!: string | null;
  @Column('timestamptz', { default: () => 'now()' }) created_at!: Date;
}

/** What an admin chooses. */
export type ScheduleFields = Pick<
  Schedule,
  'agent' | 'message' | 'cron' | 'at' | 'timezone' | 'end_user' | 'session_id' | 'paused'
>;

export type ShownSchedule = Omit<Schedule, 'position' | 'user_id'> & { next_times: Date[] };
