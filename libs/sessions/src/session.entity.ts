import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';
import type { GroundingMode } from '#runs';

export const MODES = ['agent', 'human'] as const;
export type Mode = (typeof MODES)[number];

@Entity('sessions')
export class Session {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column({ type: 'bigint', generated: 'increment' }) position!: string;
  @Column('uuid') user_id!: string;
  /** Its user's. */
  @Column('text', { nullable: true }) tenant!: string | null;
  /** With an agent, the settings below are unused. */
  @Column('text', { nullable: true }) agent!: string | null;
  /** Its user's `external_id`, which never changes. */
  @Column('text', { nullable: true }) end_user!: string | null;
  @Column('json', { nullable: true }) metadata!: object | null;
  /** Set if it only holds a child run or a background call of that session's. */
  @Column('uuid', { nullable: true }) root_session_id!: string | null;
  /** How a client finds it again: by its own id for the chat, or by repeating a request. */
  @Column('text', { nullable: true }) chat_key!: string | null;
  /** Its customer has deleted it. Staff still read it. */
  @Column('boolean', { default: false }) is_hidden!: boolean;
  /** The team's own code holds it about its end user, with an agent that is not public. They never see it. */
  @Column('boolean', { default: false }) is_internal!: boolean;
  /** Who answers its messages. */
  @Column('text', { default: 'agent' }) mode!: Mode;
  /** The next three are null in the mode `agent`. */
  @Column('text', { nullable: true }) handoff_reason!: string | null;
  /** Since the oldest message that staff have not answered, or the handoff. */
  @Column('timestamptz', { nullable: true }) waiting_since!: Date | null;
  @Column('uuid', { nullable: true }) assignee!: string | null;
  /** No column. `Sessions.withAssignees` sets it. */
  assignee_name?: string | null;
  /** The latest time, if staff have ever had it. */
  @Column('timestamptz', { nullable: true }) handed_off_at!: Date | null;
  @Column('text', { nullable: true }) name!: string | null;
  @Column('text', { nullable: true }) system_prompt!: string | null;
  @Column('text', { array: true }) tools_enabled!: string[];
  @Column('text', { nullable: true }) model!: string | null;
  @Column('text') grounding!: GroundingMode;
  @Column('boolean') memory!: boolean;
  /** The turn of the latest run. */
  @Column('integer', { default: 0 }) last_turn!: number;
  /** The messages of this turn and those before it were deleted. */
  @Column('integer', { default: 0 }) cleared_turn!: number;
  /** The turn of the latest run that replaced others. */
  @Column('integer', { default: 0 }) replacing_turn!: number;
  @Column('text', { nullable: true }) summary!: string | null;
  /** This turn and those before it are in the summary, or were deleted. The model is not shown them. */
  @Column('integer', { default: 0 }) summary_turn!: number;
  /** Nor is it shown these, which no longer fitted. The summary reaches this far unless its model has failed. */
  @Column('integer', { default: 0 }) cut_turn!: number;
  @Column('timestamptz', { default: () => 'now()' }) created_at!: Date;
}

/** What the owner chooses. */
export type SessionSettings = Pick<
  Session,
  'name' | 'system_prompt' | 'tools_enabled' | 'model' | 'grounding' | 'memory'
>;
