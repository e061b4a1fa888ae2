import { Injectable } from '@nestjs/common';
import { Database } from '#database';
import { FileCleanup } from '#files';
import { RecentTurns } from './recent-turns.js';

const SESSIONS_PER_READ = 100;

const IS_RECENT = 'coalesce(completed_at, now()) >= now() - make_interval(secs => $1)';

// Inner sessions go with their conversation, which is not idle while one of them works or a schedule speaks in it.
const FIND_IDLE = `
  SELECT id, last_turn FROM sessions
  WHERE created_at < now() - make_interval(secs => $1) AND root_session_id IS NULL
    AND NOT EXISTS (SELECT FROM runs WHERE session_id = sessions.id AND ${IS_RECENT})
    AND NOT EXISTS (SELECT FROM runs WHERE root_session_id = sessions.id AND ${IS_RECENT})
    AND NOT EXISTS (SELECT FROM schedules WHERE session_id = sessions.id AND next_at IS NOT NULL)
  LIMIT ${SESSIONS_PER_READ}`;

// A message that has come meanwhile has changed last_turn.
const DELETE_IF_IDLE = 'DELETE FROM sessions WHERE id = $1 AND last_turn = $2';

@Injectable()
export class Retention {
  constructor(
    private readonly database: Database,
    private readonly recentTurns: RecentTurns,
    private readonly files: FileCleanup,
  ) {}

  /** Deletes the sessions in which nothing has happened for this long, one at a time so that no statement is long. */
  async deleteIdle(seconds: number, signal: AbortSignal): Promise<void> {
    for (let isMore = true; isMore;) {
      const idle = await this.database.query<{ id: string; last_turn: number }>(FIND_IDLE, [seconds]);
      for (const { id, last_turn } of idle) {
        if (signal.aborted) return;
        await this.database.query(DELETE_IF_IDLE, [id, last_turn]);
        await this.recentTurns.forget(id);
      }
      isMore = idle.length === SESSIONS_PER_READ;
    }
    await this.files.deleteUnused(seconds, signal);
  }
}
