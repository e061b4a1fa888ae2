import { Injectable } from '@nestjs/common';
import { Accounts, type EndUserKey, EndUsers, TEAM_USER_ID, Tenants } from '#auth';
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
    await this.database.query(KEEP_SCHEDULES, [id]);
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
