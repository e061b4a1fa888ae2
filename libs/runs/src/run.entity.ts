import type { Profile } from '#auth';
import type { Ending, RunOptions, RunStatus, Trigger } from './step.types.js';

export const RATINGS = ['up', 'down'] as const;

export interface Feedback {
  rating: (typeof RATINGS)[number];
  comment: string | null;
}

/** A row of `runs`, which is read and changed only by the statements of this library. */
export interface Run {
  id: string;
  session_id: string;
  user_id: string;
  /** Its user's. */
  tenant: string | null;
  agent: string | null;
  trigger: Trigger;
  /** This and the next three are for inner runs: children and background calls. */
  parent_run_id: string | null;
  /** How many agents stand above it. */
  depth: number;
  root_session_id: string | null;
  /** The agent of the conversation, whose daily budget it spends. */
  root_agent: string | null;
  /** Its place in the session, from 1 without gaps. */
  turn: number;
  user_message: string;
  /** Whether the run before it had already ended with a question when this one was submitted. */
  is_answer: boolean;
  /** Its message has yet to pass the team's `message` function, or never did. So no model may see it. */
  is_held_back: boolean;
  /** Staff had its conversation before it began, so no model answers it. */
  is_for_staff: boolean;
  /** How many messages have joined it. They are its inbox. */
  joined: number;
  /** The label that the team's `prepare` function gave it. */
  variant: string | null;
  /** The id that a chat's client gave to the message. */
  message_id: string | null;
  /** It takes the runs from this turn up to itself out of the conversation. */
  replaces_from: number | null;
  options: RunOptions;
  /** An agent's version. In a plain session it is null until the run begins. */
  spec_id: string | null;
  request_id: string;
  idempotency_key: string | null;
  request_hash: string | null;
  status: RunStatus;
  /** Says what the status does, in a column that changes seldom and so can have an index. */
  is_parked: boolean;
  /** Raised by every claim. A write that names an older one changes nothing. */
  fence: number;
  /** Raised by every takeover. */
  attempt: number;
  /** Takeovers since the run last made progress. */
  stalls: number;
  /** Null while no worker has a claim: queued, parked, just approved or ended. */
  lease_until: Date | null;
  /** Time in workers' hands, which is what `RUN_TIMEOUT` bounds. */
  active_ms: number;
  step_count: number;
  tokens_used: number;
  reasoning_tokens: number;
  cached_tokens: number;
  /** Null if the price of any of its replies is unknown. */
  cost_usd: number | null;
  /** What its submitting token was made with, which holds in place of what is stored of the end user. */
  profile: Profile | null;
  feedback: Feedback | null;
  staff_feedback: Feedback | null;
  /** A user's id would not tell, since a session token has its account's. */
  is_rated_by_customer: boolean;
  /** A copy of the last step, so that statuses and messages need no join. */
  ending: Ending | null;
  created_at: Date;
  /** When a worker first took it. */
  began_at: Date | null;
  completed_at: Date | null;
}
