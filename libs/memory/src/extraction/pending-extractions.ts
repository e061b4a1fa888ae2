import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { Database, type Queryable } from '#database';
import { expireDeletions } from './deleted-memories.js';

const RETRY_SECONDS = 30;
/** What a try may take beyond its call to the model. */
const LEASE_MARGIN_SECONDS = 30;

const ADD = `
  INSERT INTO extractions (user_id, run_id)
  SELECT user_id, id FROM runs WHERE user_id = $1 AND id = $2 ON CONFLICT DO NOTHING`;

// Only a user's oldest row can be claimed, so a newer fact is never overwritten by an older one.
const CLAIM = `
  UPDATE extractions SET tries = tries + 1, due_at = now() + make_interval(secs => $2)
  FROM runs JOIN sessions ON sessions.id = runs.session_id
  WHERE run_id = (SELECT run_id FROM extractions WHERE user_id = $1 ORDER BY position LIMIT 1)
    AND due_at <= now() AND runs.id = run_id
  RETURNING run_id, runs.user_id, tries, sessions.memory, runs.user_message, runs.created_at,
    (SELECT ending FROM runs AS asked
      WHERE runs.is_answer AND asked.session_id = runs.session_id AND asked.turn = runs.turn - 1) AS previous_ending`;

const DUE_USERS = `
  SELECT user_id FROM (SELECT DISTINCT ON (user_id) user_id, due_at FROM extractions ORDER BY user_id, position) AS oldest
  WHERE due_at <= now() ORDER BY due_at LIMIT 1000`;

// The count of tries fences off a worker that has lost its lease.
const HELD = 'user_id = $1 AND run_id = $2 AND tries = $3';
const FINISH = `DELETE FROM extractions WHERE ${HELD} RETURNING run_id`;
const RETRY = `UPDATE extractions SET due_at = now() + make_interval(secs => ${RETRY_SECONDS} * tries ^ 2) WHERE ${HELD}`;
const HAND_BACK = `UPDATE extractions SET due_at = now(), tries = tries - 1 WHERE ${HELD}`;

export interface Extraction {
  run_id: string;
  user_id: string;
  /** This one included. */
  tries: number;
  /** The session's setting, as it is now. */
  memory: boolean;
  user_message: string;
  created_at: Date;
  /** The step that ended the turn before, if the message answers it. */
  previous_ending: { payload: { question?: string } } | null;
}

const held = ({ user_id, run_id, tries }: Extraction): unknown[] => [user_id, run_id, tries];

/** The runs whose messages are still to be read for facts. They are kept in PostgreSQL, since Redis may lose a job. */
@Injectable()
export class PendingExtractions {
  constructor(
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  async add(userId: string, runId: string): Promise<void> {
    await this.database.query(ADD, [userId, runId]);
  }

  async dueUsers(): Promise<string[]> {
    return (await this.database.query<{ user_id: string }>(DUE_USERS)).map(({ user_id }) => user_id);
  }

  expireDeletions(): Promise<void> {
    return expireDeletions(this.database);
  }

  async claimNext(userId: string): Promise<Extraction | undefined> {
    const lease = this.config.env.LLM_TOTAL_TIMEOUT + LEASE_MARGIN_SECONDS;
    return (await this.database.query<Extraction>(CLAIM, [userId, lease]))[0];
  }

  /** False if another worker has taken it over, or its session was deleted. */
  async finish(extraction: Extraction, connection: Queryable = this.database): Promise<boolean> {
    return (await connection.query(FINISH, held(extraction))).length > 0;
  }

  async retryLater(extraction: Extraction): Promise<void> {
    await this.database.query(RETRY, held(extraction));
  }

  /** Spends no try. */
  async handBack(extraction: Extraction): Promise<void> {
    await this.database.query(HAND_BACK, held(extraction));
  }
}
