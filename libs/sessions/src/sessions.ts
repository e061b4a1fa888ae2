import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { isUUID } from 'class-validator';
import { Repository } from 'typeorm';
import { before, type Page, pageOf, type PageRequest } from '#database';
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
    this.rules.check(DEFAULTS, settings);
    const session = this.sessions.create({ ...DEFAULTS, ...settings, user_id: owner.id, username: owner.username });
    await this.sessions.insert(session);
    return session;
  }

  async list(userId: string, page: PageRequest): Promise<Page<Session>> {
    const where = { user_id: userId, position: before(page) };
    const rows = await this.sessions.find({ where, order: { position: 'DESC' }, take: page.limit + 1 });
    return pageOf(rows, page.limit, ({ position }) => position);
  }

  async get({ userId, sessionId }: RunScope, id: string): Promise<Session> {
    const session = isUUID(id, 'loose') && (await this.sessions.findOneBy({ user_id: userId, id }));
    if (!session || (sessionId ?? session.id) !== session.id) throw notFound('session');
    return session;
  }

  /** A run that is under way keeps the settings that it started with, until it parks or is taken over. */
  async update(scope: RunScope, id: string, changes: Partial<SessionSettings>): Promise<Session> {
    const session = await this.get(scope, id);
    this.rules.check(session, changes);
    if (Object.keys(changes).length) await this.sessions.update({ user_id: scope.userId, id }, changes);
    return Object.assign(session, changes);
  }

  async delete(scope: RunScope, id: string): Promise<void> {
    const session = await this.get(scope, id);
    await this.control.cancelSession(scope.userId, session.id);
    await this.sessions.delete({ user_id: scope.userId, id });
    await this.recentTurns.forget(session.id);
  }
}
