import { Injectable } from '@nestjs/common';
import { Database } from '#database';
import { IS_REPLACED, type Run, RunControl, TOPICS } from '#runs';

type LaterRun = Pick<Run, 'user_id' | 'session_id' | 'turn' | 'trigger'>;

const IS_ANSWERED = `EXISTS (SELECT FROM outbox WHERE run_id = waits.run_id AND topic = '${TOPICS.earlyResult}' AND key = call_id)`;
const IS_USERS_WAIT = `(kind = 'client' AND NOT ${IS_ANSWERED} OR kind = 'sign_in' OR approver IS NOT DISTINCT FROM 'user')`;

const WAITS_ONLY_FOR_USER = `
  is_parked AND NOT EXISTS (SELECT FROM waits WHERE run_id = runs.id AND outcome_seq IS NULL AND NOT ${IS_USERS_WAIT})`;

// A replaced run is among them if a crash came between the new run's insert and the cancel.
const inTheWay = (session: string, turn: string): string => `
  SELECT id FROM runs WHERE session_id = ${session} AND turn < ${turn} AND completed_at IS NULL
    AND (${IS_REPLACED} OR (${WAITS_ONLY_FOR_USER}))
  ORDER BY turn DESC`;

const HELD_UP = `
  SELECT user_id, session_id, turn, trigger FROM runs AS queued
  WHERE completed_at IS NULL AND NOT is_parked AND status = 'queued' AND message_id IS NOT NULL
    AND EXISTS (${inTheWay('queued.session_id', 'queued.turn')})`;

/** A user who writes again in a chat is not going to answer what an earlier run has asked of them, so it is cancelled. */
@Injectable()
export class RightOfWay {
  constructor(
    private readonly database: Database,
    private readonly control: RunControl,
  ) {}

  async giveTo({ user_id, session_id, turn, trigger }: LaterRun): Promise<void> {
    if (turn === 1 || trigger !== 'message') return;
    await this.control.cancelAll(user_id, await this.database.ids(inTheWay('$1', '$2'), [session_id, turn]));
  }

  /** For the messages that were already queued when the run before them came to wait for its user. */
  async giveToQueued(): Promise<void> {
    for (const run of await this.database.query<LaterRun>(HELD_UP)) await this.giveTo(run);
  }
}
