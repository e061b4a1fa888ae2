import { Injectable } from '@nestjs/common';
import { Accounts, type EndUserKey, EndUsers, TEAM_USER_ID, Tenants } from '#auth';
import { agentNameOf } from '#config';
import { Database } from '#database';
import { FileCleanup } from '#files';
import { Documents } from '#knowledge';
import { Health } from '#platform';
import { Sessions } from './sessions.js';

// A schedule with no end user is the team's, or its tenant's. The session in which it spoke goes, so each time gets a new one.
const KEEP_SCHEDULES = `
  UPDATE schedules SET session_id = NULL, user_id = CASE WHEN tenant IS NULL THEN '${TEAM_USER_ID}' ELSE coalesce(
    (SELECT id FROM users WHERE users.tenant = schedules.tenant AND role = 'admin' AND id <> $1 LIMIT 1), $1
  ) END WHERE user_id = $1`;

// A workflow that an admin started is the team's work, and may be half done.
const KEEP_WORKFLOWS = `
  WITH started AS (
    SELECT id FROM sessions WHERE user_id = $1 AND tenant IS NULL AND starts_with(agent, '${agentNameOf('')}')
  ), kept AS (
    UPDATE sessions SET user_id = '${TEAM_USER_ID}', chat_key = NULL
    WHERE user_id = $1 AND coalesce(root_session_id, id) IN (TABLE started) RETURNING id
  ), kept_runs AS (
    UPDATE runs SET user_id = '${TEAM_USER_ID}' WHERE session_id IN (TABLE kept) RETURNING id
  )
  UPDATE waits SET user_id = '${TEAM_USER_ID}' WHERE run_id IN (TABLE kept_runs)`;

// Such as an invoice that staff sent to a customer. It goes with the last session that has it.
const KEEP_SENT_FILES = `
  UPDATE files SET user_id = '${TEAM_USER_ID}', is_inline = false WHERE user_id = $1 AND EXISTS (
    SELECT FROM attachments JOIN sessions ON sessions.id = attachments.session_id WHERE file_id = files.id AND sessions.user_id <> $1
  )`;

/** Removes a person with all that is theirs. The user's row goes last, so an erasure that failed can be repeated. */
@Injectable()
export class Erasure {
  constructor(
    private readonly accounts: Accounts,
    private readonly endUsers: EndUsers,
    private readonly tenants: Tenants,
    private readonly sessions: Sessions,
    private readonly documents: Documents,
    private readonly files: FileCleanup,
    private readonly health: Health,
    private readonly database: Database,
  ) {}

  async eraseAccount(id: string): Promise<void> {
    await this.accounts.refuseIfLastAdmin(id);
    for (const keep of [KEEP_SCHEDULES, KEEP_WORKFLOWS, KEEP_SENT_FILES]) await this.database.query(keep, [id]);
    await this.sessions.deleteAll(id);
    await this.files.deleteOfUser(id);
    await this.accounts.delete(id);
  }

  async eraseEndUser(key: EndUserKey): Promise<void> {
    const { userId } = await this.endUsers.find(key);
    await this.eraseUser(userId);
  }

  /** What it has used this month stays. */
  async eraseTenant(id: string): Promise<void> {
    // Again, for anybody whom a request under way has made meanwhile.
    do {
      for (const userId of await this.tenants.usersOf(id)) await this.eraseUser(userId);
      await this.documents.deleteOfTenant(id);
    } while (!(await this.tenants.delete(id)));
  }

  private async eraseUser(userId: string): Promise<void> {
    // While Redis is down, their text there could not be deleted.
    await this.health.check();
    await this.endUsers.endTokens(userId);
    await this.sessions.deleteAll(userId);
    await this.files.deleteOfUser(userId);
    await this.database.query('DELETE FROM users WHERE id = $1', [userId]);
  }
}
