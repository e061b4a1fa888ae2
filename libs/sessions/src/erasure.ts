import { Injectable } from '@nestjs/common';
import { Accounts, EndUsers, TEAM_USER_ID } from '#auth';
import { notFound } from '#core';
import { Database } from '#database';
import { FileCleanup } from '#files';
import { Health } from '#platform';
import { Sessions } from './sessions.js';

// A schedule with no end user is the team's. The session in which it spoke goes, so each time gets a new one.
const KEEP_SCHEDULES = `UPDATE schedules SET user_id = '${TEAM_USER_ID}', session_id = NULL WHERE user_id = $1`;

/** Removes a person with all that is theirs. The user's row goes last, so an erasure that failed can be repeated. */
@Injectable()
export class Erasure {
  constructor(
    private readonly accounts: Accounts,
    private readonly endUsers: EndUsers,
    private readonly sessions: Sessions,
    private readonly files: FileCleanup,
    private readonly health: Health,
    private readonly database: Database,
  ) {}

  async eraseAccount(id: string): Promise<void> {
    if ((await this.accounts.get(id)).role === 'end_user') throw notFound('account');
    await this.accounts.refuseIfLastAdmin(id);
    await this.database.query(KEEP_SCHEDULES, [id]);
    await this.sessions.deleteAll(id);
    await this.files.deleteOfUser(id);
    await this.accounts.delete(id);
  }

  async eraseEndUser(id: string): Promise<void> {
    const { userId } = await this.endUsers.find(id);
    // While Redis is down, their text there could not be deleted.
    await this.health.check();
    await this.endUsers.endTokens(userId);
    await this.sessions.deleteAll(userId);
    await this.files.deleteOfUser(userId);
    await this.endUsers.delete(userId);
  }
}
