import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { isUUID } from 'class-validator';
import { Repository } from 'typeorm';
import { type Caller, mayReach } from '#auth';
import { newestFirst, type Page, type PageRequest } from '#database';
import { notFound } from '#errors';
import { RunControl } from '#runs';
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

  async create({ userId }: Caller, settings: Partial<SessionSettings>): Promise<Session> {
    const session = this.sessions.create({
      ...DEFAULTS,
      ...this.rules.accept(DEFAULTS, settings),
      user_id: userId,
    });
    await this.sessions.insert(session);
    return session;
  }

  list(userId: string, page: PageRequest): Promise<Page<Session>> {
    return newestFirst(this.sessions, userId, page);
  }

  async get(caller: Caller, id: string): Promise<Session> {
    const session = isUUID(id, 'loose') && (await this.sessions.findOneBy({ id }));
    if (!session || !mayReach(caller, { ...session, session_id: session.id })) throw notFound('session');
    return session;
  }

  /** A run that has begun keeps the settings that it began with. */
  async update(caller: Caller, id: string, asked: Partial<SessionSettings>): Promise<Session> {
    const session = await this.get(caller, id);
    const changes = this.rules.accept(session, asked);
    if (Object.keys(changes).length) await this.sessions.update({ user_id: caller.userId, id }, changes);
    return Object.assign(session, changes);
  }

  async delete(caller: Caller, id: string): Promise<void> {
    await this.remove(await this.get(caller, id));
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
