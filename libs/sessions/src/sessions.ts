import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { isUUID } from 'class-validator';
import { Repository } from 'typeorm';
import { newestFirst, type Page, type PageRequest } from '#database';
import { notFound } from '#errors';
import { RunControl, type RunScope } from '#runs';
import { RecentTurns } from './recent-turns.js';
import { Session, type SessionSettings } from './session.entity.js';
import { SessionRules } from './session-rules.js';

const DEFAULTS: SessionSettings = {
  name: null,
  system_prompt: null,
  tools_enabled: [],
  model: null,
  grounding: 'declared',
  memory: true,
};

@Injectable()
export class Sessions {
  constructor(
    @InjectRepository(Session) private readonly sessions: Repository<Session>,
    private readonly rules: SessionRules,
    private readonly control: RunControl,
    private readonly recentTurns: RecentTurns,
  ) {}

  async create(owner: { id: string; username: string | null }, settings: Partial<SessionSettings>): Promise<Session> {
    const session = this.sessions.create({
      ...DEFAULTS,
      ...this.rules.accept(DEFAULTS, settings),
      user_id: owner.id,
      username: owner.username,
    });
    await this.sessions.insert(session);
    return session;
  }

  list(userId: string, page: PageRequest): Promise<Page<Session>> {
    return newestFirst(this.sessions, userId, page);
  }

  async get({ userId, sessionId }: RunScope, id: string): Promise<Session> {
    const session = isUUID(id, 'loose') && (await this.sessions.findOneBy({ user_id: userId, id }));
    if (!session || (sessionId ?? session.id) !== session.id) throw notFound('session');
    return session;
  }

  /** A run that has begun keeps the settings that it began with. */
  async update(scope: RunScope, id: string, asked: Partial<SessionSettings>): Promise<Session> {
    const session = await this.get(scope, id);
    const changes = this.rules.accept(session, asked);
    if (Object.keys(changes).length) await this.sessions.update({ user_id: scope.userId, id }, changes);
    return Object.assign(session, changes);
  }

  async delete(scope: RunScope, id: string): Promise<void> {
    await this.remove(await this.get(scope, id));
  }

  /** One at a time, so that each one's runs are stopped and no statement is long. */
  async deleteAll(userId: string): Promise<void> {
    for (const session of await this.sessions.find({ select: { id: true, user_id: true }, where: { user_id: userId } }))
      await this.remove(session);
  }

  private async remove({ id, user_id }: Session): Promise<void> {
    await this.control.cancelSession(user_id, id);
    await this.sessions.delete({ user_id, id });
    await this.recentTurns.forget(id);
  }
}
