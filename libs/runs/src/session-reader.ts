import { Injectable } from '@nestjs/common';
import { Database } from '#database';
import { IS_REPLACED } from './replacement.js';
import type { Run } from './run.entity.js';
import { BYTES_PER_READ, type RunState, STATE_COLUMNS } from './run-reader.js';
import type { Attachment, PastCall, RunOptions, Step, StepType } from './step.types.js';

/** A run with what its user said. */
export type SessionRun = RunState &
  Pick<Run, 'turn' | 'user_message' | 'message_id' | 'options' | 'profile' | 'replaces_from'> & {
    /** Null unless a message has joined it. */
    inbox: JoinedMessage[] | null;
  };

export interface JoinedMessage {
  message: string;
  message_id: string | null;
  /** The reply that it overtook. */
  overtaken: string | null;
  /** What the team's `message` function answered to it. */
  reply: string | null;
  is_read: boolean;
}

/** A run as its session's later runs see it. Once the run has ended this never changes. */
export interface Turn extends Pick<Run, 'id' | 'turn' | 'user_message' | 'is_answer'> {
  /** Set if the run was started to tell the model of it. */
  outcome?: PastCall | null;
  attachments?: Attachment[] | null;
  /** Unset if the model was told no time with it, as in a stateless request's history. */
  began_at?: Date | string | null;
  /** Set if its request brought a schema of its own. */
  output_schema?: RunOptions['output_schema'] | null;
  /** Set if staff wrote its message. */
  author?: RunOptions['author'] | null;
  steps: Step[];
}

export interface TurnRange {
  first?: number;
  before?: number;
}

/** A message that was cancelled before any worker claimed it is withdrawn, but a background call's outcome never is. */
export const IS_KNOWN_TO_MODEL = `(fence > 0 OR trigger IN ('result', 'staff')) AND NOT is_held_back AND NOT ${IS_REPLACED}`;

/** A run that tells the model of a result has no message, and counts only once it has replied or one has joined it. */
const HAS_MESSAGES = `NOT ${IS_REPLACED} AND (trigger <> 'result' OR joined > 0 OR status IN ('completed', 'needs_input'))`;

const INBOX = `CASE WHEN joined > 0 THEN (
  SELECT json_agg(json_build_object(
    'message', message, 'message_id', inbox.message_id, 'overtaken', detail->>'overtaken', 'reply', payload->>'reply', 'is_read', payload IS NOT NULL
  ) ORDER BY place) FROM inbox LEFT JOIN (
    SELECT row_number() OVER (ORDER BY seq) AS place, payload, detail FROM steps WHERE run_id = runs.id AND step_type = 'user_message'
  ) AS read USING (place) WHERE run_id = runs.id
) END`;

const OF_SESSION = `
  SELECT ${STATE_COLUMNS}, turn, user_message, message_id, options, profile, replaces_from, ${INBOX} AS inbox
  FROM runs WHERE session_id = $1 AND turn > $2`;

const TURNS_PER_READ = 200;

/** Reads a session's runs. */
@Injectable()
export class SessionReader {
  constructor(private readonly database: Database) {}

  /** How many of a session's turns, from `first` on, have some 64 kB of messages and replies. */
  async turnsInOneRead(sessionId: string, first: number): Promise<number> {
    const [row] = await this.database.query<{ turns: number }>(
      `SELECT count(*)::int AS turns FROM (
         SELECT sum(octet_length(user_message) + coalesce(steps.size, 0)) OVER (ORDER BY turn) AS bytes
         FROM runs LEFT JOIN steps ON steps.run_id = runs.id AND steps.seq = runs.step_count
         WHERE session_id = $1 AND turn >= $2 AND turn < $2 + ${TURNS_PER_READ}
       ) AS ahead WHERE bytes < ${BYTES_PER_READ}`,
      [sessionId, first],
    );
    return row?.turns ?? 0;
  }

  /** What a model may know of the turns from `first` to `last`, without the steps of one type that it has no use for. Without calls, it gets no results of a script's either. */
  turns(sessionId: string, first: number, last: number, without: StepType): Promise<Turn[]> {
    return this.database.query(
      `SELECT id, turn, user_message, is_answer, began_at, options->'output_schema' AS output_schema,
       CASE WHEN trigger = 'result' THEN options->'outcome' END AS outcome,
       CASE WHEN trigger IN ('message', 'staff') THEN options->'attachments' END AS attachments, options->'author' AS author, (
         SELECT coalesce(json_agg(step ORDER BY seq), '[]') FROM (
           SELECT seq, step_type, payload, detail, occurred_at FROM steps WHERE run_id = runs.id AND step_type <> $4
             AND ($4 <> 'tool_call' OR step_type <> 'tool_result' OR payload->'parent_call_id' IS NULL)
         ) AS step
       ) AS steps
       FROM runs WHERE session_id = $1 AND turn BETWEEN $2 AND $3 AND ${IS_KNOWN_TO_MODEL} ORDER BY turn`,
      [sessionId, first, last, without],
    );
  }

  /** The latest results of a tool up to a turn, oldest first. */
  async resultsOf(
    sessionId: string,
    tool: string,
    { first, last, limit }: Record<'first' | 'last' | 'limit', number>,
  ): Promise<Step[]> {
    const steps = await this.database.query<Step>(
      `SELECT step_type, payload FROM runs JOIN steps ON run_id = runs.id
       WHERE session_id = $1 AND turn BETWEEN $3 AND $4 AND ${IS_KNOWN_TO_MODEL} AND step_type = 'tool_result' AND payload->>'name' = $2
       ORDER BY turn DESC, seq DESC LIMIT $5`,
      [sessionId, tool, first, last, limit],
    );
    return steps.reverse();
  }

  /** The first message after a turn that a model may know of. For a schedule, whose message its user can't see, the reply. */
  async firstMessage(sessionId: string, afterTurn: number): Promise<string | undefined> {
    const [run] = await this.database.query<Pick<Run, 'user_message'>>(
      `SELECT CASE WHEN trigger = 'schedule' THEN ending->'payload'->>'content' ELSE user_message END AS user_message
       FROM runs WHERE session_id = $1 AND turn > $2 AND ${IS_KNOWN_TO_MODEL}
         AND trigger <> 'staff' AND (trigger <> 'schedule' OR status = 'completed') ORDER BY turn LIMIT 1`,
      [sessionId, afterTurn],
    );
    return run?.user_message;
  }

  /** The ids of a session's runs that have not ended, oldest first. A message for staff needs no stopping, and must reach them. */
  unfinished(sessionId: string, { first = 0, before }: TurnRange = {}): Promise<string[]> {
    return this.database.ids(
      `SELECT id FROM runs WHERE session_id = $1 AND completed_at IS NULL AND NOT is_for_staff
         AND turn >= $2 AND turn < coalesce($3, turn + 1) ORDER BY turn`,
      [sessionId, first, before],
    );
  }

  /** The same for the child runs and background calls that work for a session. Parents come first. */
  unfinishedInner(sessionId: string): Promise<string[]> {
    return this.database.ids(
      'SELECT id FROM runs WHERE root_session_id = $1 AND completed_at IS NULL ORDER BY created_at',
      [sessionId],
    );
  }

  /** The ids of a session's runs, inner ones too, that were under way in the last `seconds`. */
  recent(sessionId: string, seconds: number): Promise<string[]> {
    return this.database.ids(
      `SELECT id FROM runs WHERE (session_id = $1 OR root_session_id = $1)
         AND coalesce(completed_at, now()) > now() - make_interval(secs => $2)`,
      [sessionId, seconds],
    );
  }

  /** A session's runs after a turn, oldest first. */
  ofSession(sessionId: string, after: number, limit?: number): Promise<SessionRun[]> {
    return this.database.query(`${OF_SESSION} ORDER BY turn LIMIT $3`, [sessionId, after, limit]);
  }

  /** Only those that are in its messages. */
  withMessages(sessionId: string, after: number, limit?: number): Promise<SessionRun[]> {
    return this.database.query(`${OF_SESSION} AND ${HAS_MESSAGES} ORDER BY turn LIMIT $3`, [sessionId, after, limit]);
  }

  /** The latest run after a turn whose message has this id. One that has no id goes by its run's. */
  async ofMessage(
    sessionId: string,
    after: number,
    messageId: string,
    runId: string | null,
  ): Promise<SessionRun | undefined> {
    const sql = `${OF_SESSION} AND (
      message_id = $3 OR id = $4 OR joined > 0 AND EXISTS (SELECT FROM inbox WHERE run_id = runs.id AND inbox.message_id = $3)
    ) ORDER BY turn DESC LIMIT 1`;
    return (await this.database.query<SessionRun>(sql, [sessionId, after, messageId, runId]))[0];
  }
}
