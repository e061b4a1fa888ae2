import { Injectable } from '@nestjs/common';
import { Database } from '#database';

const FILES_PER_READ = 100;

const IS_UNATTACHED = 'NOT EXISTS (SELECT FROM attachments WHERE file_id = files.id)';

/** Deletes files that nobody asked to delete by their id. */
@Injectable()
export class FileCleanup {
  constructor(private readonly database: Database) {}

  deleteOfUser(userId: string): Promise<void> {
    return this.deleteWhere('user_id = $1', [userId]);
  }

  /** Before a session is deleted: what is attached in it, by staff too, or came with its token, and is attached in no other. */
  deleteOfSession(userId: string, sessionId: string): Promise<void> {
    const condition = `id IN (
        SELECT id FROM files WHERE user_id = $1 AND session_id = $2 UNION SELECT file_id FROM attachments WHERE session_id = $2
      )
      AND NOT EXISTS (SELECT FROM attachments WHERE file_id = files.id AND session_id <> $2)`;
    return this.deleteWhere(condition, [userId, sessionId]);
  }

  /** Those that are in no session, and have not been used for this long. */
  deleteUnused(seconds: number, signal: AbortSignal): Promise<void> {
    const condition = `used_at < now() - make_interval(secs => $1) AND is_whole AND ${IS_UNATTACHED}`;
    return this.deleteWhere(condition, [seconds], signal);
  }

  /** What a crash or an outage left of an upload. */
  deleteUnfinished(signal: AbortSignal): Promise<void> {
    return this.deleteWhere("NOT is_whole AND created_at < now() - interval '1 hour'", [], signal);
  }

  /** One at a time, so that no statement is long. */
  private async deleteWhere(condition: string, values: unknown[], signal?: AbortSignal): Promise<void> {
    const find = `SELECT id FROM files WHERE ${condition} LIMIT ${FILES_PER_READ}`;
    const remove = `DELETE FROM files WHERE id = $${values.length + 1} AND ${condition}`;
    for (let isMore = true; isMore;) {
      const files = await this.database.ids(find, values);
      for (const id of files) {
        if (signal?.aborted) return;
        await this.database.query(remove, [...values, id]);
      }
      isMore = files.length === FILES_PER_READ;
    }
  }
}
