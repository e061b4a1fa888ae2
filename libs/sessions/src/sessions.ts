import { Inject, Injectable } from '@nestjs/common';
import { isUUID } from 'class-validator';
import { IsNull, Repository } from 'typeorm';
import {
  type Caller,
  EndUsers,
  isCustomer,
  isOfTeam,
  mayReach,
  namesOf,
  type Purpose,
  reachOf,
  roleOf,
  scopeSql,
} from '#auth';
import { Config } from '#config';
import { notFound, Refusal, shorten } from '#core';
import { Database, isUniqueViolation, newestFirst, type Page, pageOf, type PageRequest, Parameters } from '#database';
import { FileCleanup } from '#files';
import { UnreadMessages } from '#memory';
import { RunControl } from '#runs';
import { Agents } from './agents.js';
import { RecentTurns } from './recent-turns.js';
import { type Mode, Session, type SessionSettings } from './session.entity.js';
import { type ShownSession, showSession } from './session.view.js';
import { SessionRules } from './session-rules.js';

const NAME_TOKENS = 15;

// In microseconds. Those that staff have answered come after any time.
const PLACE_IN_QUEUE = `coalesce((extract(epoch FROM waiting_since) * 1000000)::bigint, 8000000000000000 + position)`;

const DEFAULTS: SessionSettings = {
  name: null,
  system_prompt: null,
  tools_enabled: [],
  model: null,
  grounding: 'declared',
  memory: true,
};

export interface NewSession extends Partial<SessionSettings> {
  agent?: string | null;
  metadata?: object | null;
}

export interface SessionFilter {
  agent?: string;
  end_user?: string;
  tenant?: string;
  mode?: Mode;
}

@Injectable()
export class Sessions {
  constructor(
    @Inject(Session) private readonly sessions: Repository<Session>,
    private readonly endUsers: EndUsers,
    private readonly agents: Agents,
    private readonly rules: SessionRules,
    private readonly control: RunControl,
    private readonly recentTurns: RecentTurns,
    private readonly files: FileCleanup,
    private readonly unread: UnreadMessages,
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  async create(
    caller: Caller,
    { agent = null, metadata = null, ...asked }: NewSession,
    chat_key: string | null = null,
  ): Promise<Session> {
    const definition = agent === null ? undefined : this.agents.get(caller, agent);
    if (!definition && !isOfTeam(caller))
      throw new Refusal('forbidden', 'agent_required', "An end user's session needs an agent, and so does a tenant's.");
    const settings = { ...DEFAULTS, ...this.rules.accept(roleOf(caller), { ...DEFAULTS, agent }, asked) };
    const endUser = definition && (await this.endUsers.keyOf(caller.userId));
    const session = this.sessions.create({
      ...settings,
      ...(await this.redacted({ name: settings.name, system_prompt: settings.system_prompt, metadata })),
      user_id: caller.userId,
      agent,
      end_user: endUser?.id ?? null,
      tenant: endUser?.tenant ?? caller.tenant ?? null,
      chat_key,
      is_internal: endUser !== undefined && !definition?.public,
      root_session_id: null,
      mode: 'agent',
      handoff_reason: null,
      waiting_since: null,
      assignee: null,
    });
    await this.sessions.insert(session);
    return session;
  }

  async findByKey(caller: Caller, agent: string | null, chatKey: string): Promise<Session | null> {
    const session = await this.sessions.findOneBy({
      user_id: caller.userId,
      agent: agent ?? IsNull(),
      chat_key: chatKey,
    });
    return session && mayReach(caller, { ...session, session_id: session.id }, 'use') ? session : null;
  }

  /** The caller's session with this agent and key. Requests that come together make only one. */
  async open(caller: Caller, chatKey: string, fields: NewSession): Promise<Session> {
    const { agent = null } = fields;
    const found = await this.findByKey(caller, agent, chatKey);
    if (found) return found;
    try {
      return await this.create(caller, fields, chatKey);
    } catch (error) {
      const madeMeanwhile = isUniqueViolation(error) && (await this.findByKey(caller, agent, chatKey));
      if (!madeMeanwhile) throw error;
      return madeMeanwhile;
    }
  }

  /** The caller's own, newest first. Staff who give a filter get everybody's, and for `human` the longest wait first. */
  async list(
    caller: Caller,
    { limit, cursor }: PageRequest,
    { agent, end_user, tenant, mode }: SessionFilter = {},
  ): Promise<Page<Session>> {
    const parameters = new Parameters();
    const [scope] = reachOf(caller, (agent ?? end_user ?? tenant ?? mode) === undefined ? 'use' : 'oversee', tenant);
    const conditions = [scopeSql({ ...scope, withoutInner: true }, 'sessions', parameters)];
    if (agent !== undefined) conditions.push(`agent = ${parameters.add(agent)}`);
    if (end_user !== undefined) conditions.push(`end_user = ${parameters.add(end_user)}`);
    if (end_user !== undefined && scope.tenant === undefined) conditions.push('tenant IS NULL');
    if (mode !== undefined) conditions.push(`mode = ${parameters.add(mode)}`);
    // Nobody waits in one that its customer has deleted.
    if (mode === 'human') conditions.push(`NOT is_hidden AND ${PLACE_IN_QUEUE} > ${parameters.add(cursor ?? 0)}`);
    else conditions.push(`position < ${parameters.add(cursor ?? Number.MAX_SAFE_INTEGER)}`);
    const rows = await this.database.queryUnprepared<Session & { place: string }>(
      `SELECT *, ${mode === 'human' ? PLACE_IN_QUEUE : 'position'} AS place FROM sessions WHERE ${conditions.join(' AND ')}
       ORDER BY place ${mode === 'human' ? '' : 'DESC'} LIMIT ${parameters.add(limit + 1)}`,
      parameters.values,
    );
    return pageOf(await this.withAssignees(caller, rows), limit, ({ place }) => Number(place));
  }

  async withAssignees<Named extends Session>(caller: Caller, sessions: Named[]): Promise<Named[]> {
    const ids = sessions.flatMap(({ assignee }) => assignee ?? []);
    const names = await namesOf(this.database, caller, ids);
    return sessions.map((session) => ({ ...session, assignee_name: names.get(session.assignee) }));
  }

  /** Every session of a user's, inner ones too. */
  listAll(userId: string, page: PageRequest): Promise<Page<Session>> {
    return newestFirst(this.sessions, { user_id: userId }, page);
  }

  async get(caller: Caller, id: string, purpose: Purpose = 'use'): Promise<Session> {
    const session = isUUID(id, 'loose') && (await this.sessions.findOneBy({ id }));
    const root = session && session.root_session_id && (await this.sessions.findOneBy({ id: session.root_session_id }));
    const is_internal = Boolean(session && (root || session).is_internal);
    if (!session || !mayReach(caller, { ...session, session_id: session.id, is_internal }, purpose))
      throw notFound('session');
    return session;
  }

  show(caller: Caller, session: Session): ShownSession {
    return showSession(caller, session, this.config.agents);
  }

  /** A run that has begun keeps the settings that it began with. */
  async update(caller: Caller, id: string, asked: Partial<SessionSettings>): Promise<Session> {
    const session = await this.get(caller, id);
    const changes = await this.redacted(this.rules.accept(roleOf(caller), session, asked));
    if (Object.keys(changes).length) await this.sessions.update({ user_id: caller.userId, id }, changes);
    return Object.assign(session, changes);
  }

  /** A customer only hides it, since it is the team's record too. */
  async delete(caller: Caller, id: string): Promise<void> {
    const session = await this.get(caller, id);
    if (!isCustomer(caller)) {
      // Memories outlive their session, so its last messages are read first.
      await this.unread.catchUp(session.user_id);
      return this.remove(session);
    }
    // Once before, so that a failure can be tried again, and once after, for a message that came in between.
    await this.control.stopSession(session.user_id, session.id);
    await this.hide(session.id);
    await this.control.stopSession(session.user_id, session.id);
  }

  /** One at a time, so that each one's runs are stopped and no statement is long. */
  async deleteAll(userId: string): Promise<void> {
    const where = { user_id: userId, root_session_id: IsNull() };
    // Again, for any that a request under way has made meanwhile.
    for (;;) {
      const sessions = await this.sessions.find({ select: { id: true, user_id: true }, where });
      if (!sessions.length) return;
      for (const session of sessions) await this.remove(session);
    }
  }

  /** A name for a session that is one request, for which a title from a model would cost a call each time. */
  async nameAfter(message: string): Promise<string> {
    return shorten(await this.config.redaction.text(message), NAME_TOKENS).split('\n')[0] || 'Files';
  }

  private async redacted<Fields extends NewSession>(fields: Fields): Promise<Fields> {
    const written = Object.entries(fields).filter(([key]) => ['name', 'system_prompt', 'metadata'].includes(key));
    return { ...fields, ...(await this.config.redaction.json(Object.fromEntries(written))) };
  }

  /** Neither its customer nor the server can start a run in it afterwards. */
  private async hide(id: string): Promise<void> {
    await this.sessions.update({ id }, { is_hidden: true, chat_key: null });
  }

  private async remove({ id, user_id }: Session): Promise<void> {
    await this.hide(id);
    await this.control.stopSession(user_id, id);
    await this.control.discardDeltas(id);
    await this.files.deleteOfSession(user_id, id);
    // Before too, since nothing leads to the cached turns once the row is gone.
    await this.recentTurns.forget(id);
    await this.sessions.delete({ user_id, id });
    await this.recentTurns.forget(id);
  }
}
