import { Injectable } from '@nestjs/common';
import { Tokens } from '#auth';
import { invalidField } from '#core';
import { Database } from '#database';
import { MOVE_USAGE, RunControl } from '#runs';
import { Erasure } from './erasure.js';

const IDLE_DAYS = 30;
const VISITORS_PER_READ = 100;

const FIND_IDLE = `
  SELECT external_id AS id FROM users WHERE is_visitor AND created_at < now() - interval '${IDLE_DAYS} days' AND NOT EXISTS (
    SELECT FROM runs WHERE user_id = users.id AND created_at >= now() - interval '${IDLE_DAYS} days'
  ) LIMIT ${VISITORS_PER_READ}`;

const IS_VISITOR = 'SELECT FROM users WHERE id = $1 AND is_visitor';
const UNFINISHED = 'SELECT id FROM runs WHERE user_id = $1 AND completed_at IS NULL ORDER BY created_at DESC';
const STILL_UNFINISHED = 'SELECT id FROM runs WHERE user_id = $1 AND completed_at IS NULL AND id = ANY($2)';

/** From the visitor `$1` to the end user `$2`. What both have, the end user keeps. */
const MOVES = [
  `UPDATE sessions SET user_id = $2, end_user = (SELECT external_id FROM users WHERE id = $2), chat_key = CASE WHEN NOT EXISTS (
     SELECT FROM sessions AS own WHERE own.user_id = $2 AND own.agent = sessions.agent AND own.chat_key = sessions.chat_key
   ) THEN chat_key END WHERE user_id = $1`,
  'UPDATE waits SET user_id = $2 WHERE user_id = $1',
  'UPDATE schedules SET user_id = $2, end_user = (SELECT external_id FROM users WHERE id = $2) WHERE user_id = $1',
  'UPDATE files SET user_id = $2, is_inline = false WHERE user_id = $1',
  `UPDATE memories SET user_id = $2 WHERE user_id = $1
     AND NOT EXISTS (SELECT FROM memories AS own WHERE own.user_id = $2 AND own.content_hash = memories.content_hash)`,
  'UPDATE deleted_memories SET user_id = $2 WHERE user_id = $1',
  'UPDATE users SET memory_version = memory_version + 1 WHERE id IN ($1, $2)',
  'UPDATE outbox SET lane = $2::uuid::text WHERE lane = $1::uuid::text',
  MOVE_USAGE,
];

/** End users who came with no token, until they sign in or stay away. */
@Injectable()
export class Visitors {
  constructor(
    private readonly tokens: Tokens,
    private readonly control: RunControl,
    private readonly erasure: Erasure,
    private readonly database: Database,
  ) {}

  /** The id of the visitor whose live token this is. */
  async identify(token: string): Promise<string> {
    const caller = await this.tokens.read(token);
    if (!caller || !(await this.database.query(IS_VISITOR, [caller.userId])).length) throw notAVisitor();
    return caller.userId;
  }

  /** Gives all that is the visitor's to an end user. The visitor's row goes in the same commit, and with it their token. */
  async signIn(visitorId: string, userId: string): Promise<void> {
    if (visitorId === userId) throw notAVisitor();
    await this.control.cancelAll(visitorId, await this.database.ids(UNFINISHED, [visitorId]));
    const moved = await this.database.transaction(async (transaction) => {
      // In the order in which a submission locks them. It has to finish before the stronger lock can be had.
      await transaction.query(`${IS_VISITOR} FOR NO KEY UPDATE`, [visitorId]);
      await transaction.query('SELECT FROM sessions WHERE user_id = $1 FOR NO KEY UPDATE', [visitorId]);
      if (!(await transaction.query(`${IS_VISITOR} FOR UPDATE`, [visitorId])).length) throw notAVisitor();
      for (const move of MOVES) await transaction.query(move, [visitorId, userId]);
      const runs = await transaction.query<{ id: string }>(
        'UPDATE runs SET user_id = $2 WHERE user_id = $1 RETURNING id',
        [visitorId, userId],
      );
      await transaction.query('DELETE FROM users WHERE id = $1', [visitorId]);
      return runs.map(({ id }) => id);
    });
    // Those that began meanwhile.
    await this.control.cancelAll(userId, await this.database.ids(STILL_UNFINISHED, [userId, moved]));
  }

  async eraseIdle(signal: AbortSignal): Promise<void> {
    for (let isMore = true; isMore;) {
      const idle = await this.database.ids(FIND_IDLE, []);
      for (const id of idle) if (!signal.aborted) await this.erasure.eraseEndUser({ id });
      isMore = idle.length === VISITORS_PER_READ && !signal.aborted;
    }
  }
}

function notAVisitor(): Error {
  return invalidField('visitor_token', "visitor_token must be a visitor's token that has not expired or been used.");
}
