import { Inject, Injectable } from '@nestjs/common';
import { isUUID } from 'class-validator';
import { Repository } from 'typeorm';
import { type Caller, EndUsers } from '#auth';
import { Config } from '#config';
import { invalidField, notFound, Refusal } from '#core';
import { Database, isUniqueViolation, newestFirst, type Page, type PageRequest } from '#database';
import type { Run, RunStatus } from '#runs';
import { Sessions } from '#sessions';
import { Schedule, type ScheduleFields, type ShownSchedule } from './schedule.entity.js';
import { firstTimeOf, timesAfter } from './times.js';

const DEFAULTS = { cron: null, at: null, timezone: 'UTC', end_user: null, session_id: null, paused: false };
const TIMES_SHOWN = 3;
const STATUSES = 'SELECT id, status FROM runs WHERE id = ANY($1)';

type Owner = Pick<Schedule, 'user_id' | 'end_user'>;

/** What admins do with schedules. `Scheduler` fires them. */
@Injectable()
export class Schedules {
  constructor(
    @Inject(Schedule) private readonly schedules: Repository<Schedule>,
    private readonly endUsers: EndUsers,
    private readonly sessions: Sessions,
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  async create(
    caller: Caller,
    given: Partial<ScheduleFields> & Pick<Schedule, 'agent' | 'message'>,
    key?: string,
  ): Promise<ShownSchedule> {
    const idempotency_key = key === undefined ? null : `${caller.userId} ${key}`;
    const known = idempotency_key && (await this.schedules.findOneBy({ idempotency_key }));
    if (known) return this.repeated(known, given);
    const fields = { ...DEFAULTS, ...given };
    const firstTime = firstTimeOf(fields, new Date());
    const owner = await this.ownerOf(caller, fields);
    const schedule = this.schedules.create({
      ...fields,
      ...owner,
      next_at: fields.paused ? null : firstTime,
      last_run_id: null,
      skipped: null,
      idempotency_key,
    });
    try {
      await this.schedules.insert(schedule);
    } catch (error) {
      if (!idempotency_key || !isUniqueViolation(error)) throw error;
      return this.create(caller, given, key);
    }
    return show(schedule, null);
  }

  async list(page: PageRequest): Promise<Page<ShownSchedule>> {
    const { items, next } = await newestFirst(this.schedules, {}, page);
    return { items: await this.shown(items), next };
  }

  async ofEndUser(id: string): Promise<ShownSchedule[]> {
    const { userId } = await this.endUsers.find(id);
    return this.shown(await this.schedules.findBy({ user_id: userId }));
  }

  async get(id: string): Promise<ShownSchedule> {
    return (await this.shown([await this.find(id)]))[0]!;
  }

  /** Only what changes is written, so that a time which fires meanwhile is not put back. */
  async update(caller: Caller, id: string, asked: Partial<ScheduleFields>): Promise<ShownSchedule> {
    const current = await this.find(id);
    // Giving one of the two takes the other away.
    const wanted = { ...(asked.cron && { at: null }), ...(asked.at && { cron: null }), ...asked };
    const differing = Object.entries(wanted).filter(([field, value]) => current[field as keyof Schedule] !== value);
    const changes: Partial<Schedule> = Object.fromEntries(differing);
    const fields = { ...current, ...changes };
    const changesAny = (...names: (keyof ScheduleFields)[]): boolean => names.some((name) => name in changes);

    if (changesAny('cron', 'at', 'timezone') || changes.paused === false)
      changes.next_at = firstTimeOf(fields, new Date());
    if (fields.paused) changes.next_at = null;
    // Otherwise one admin could speak as another.
    const speaksAsAccount = changesAny('message') && fields.end_user === null;
    if (changesAny('agent', 'end_user', 'session_id') || speaksAsAccount)
      Object.assign(changes, await this.ownerOf(caller, fields));
    // A new time, agent or session is a new start.
    if (changes.next_at || changesAny('agent', 'session_id')) changes.skipped = null;
    if (Object.keys(changes).length) await this.schedules.update({ id }, changes);
    return this.get(id);
  }

  async delete(id: string): Promise<void> {
    await this.schedules.delete({ id: (await this.find(id)).id });
  }

  /** The refusal names the schedule, so that a client whose answer was lost can change it, and need not make another. */
  private repeated(known: Schedule, given: Partial<ScheduleFields>): Promise<ShownSchedule> {
    // A session brings its end user.
    const asked = { ...DEFAULTS, ...given, end_user: given.end_user ?? (given.session_id ? known.end_user : null) };
    if (Object.entries(asked).every(([field, value]) => known[field as keyof Schedule] === value))
      return this.get(known.id);
    const message = 'This Idempotency-Key made a schedule that differs from this one.';
    throw new Refusal('conflict', 'idempotency_conflict', message, { schedule_id: known.id });
  }

  private async shown(schedules: Schedule[]): Promise<ShownSchedule[]> {
    const runs = await this.database.query<Pick<Run, 'id' | 'status'>>(STATUSES, [
      schedules.map(({ last_run_id }) => last_run_id),
    ]);
    const statuses = new Map<string | null, RunStatus>(runs.map(({ id, status }) => [id, status]));
    return schedules.map((schedule) => show(schedule, statuses.get(schedule.last_run_id) ?? null));
  }

  private async find(id: string): Promise<Schedule> {
    const schedule = isUUID(id, 'loose') && (await this.schedules.findOneBy({ id }));
    if (!schedule) throw notFound('schedule');
    return schedule;
  }

  private async ownerOf(caller: Caller, { agent, end_user, session_id }: ScheduleFields): Promise<Owner> {
    if (!this.config.agents.has(agent))
      throw invalidField('agent', 'agent must be the name of an agent. GET /agents lists them.');
    if (session_id === null) {
      if (end_user === null) return { user_id: caller.userId, end_user };
      const { userId } = await this.endUsers.find(end_user).catch(asUnknown('end_user'));
      return { user_id: userId, end_user };
    }
    const session = await this.sessions.get(caller, session_id, 'oversee').catch(asUnknown('session_id'));
    const refuse = (problem: string): Refusal =>
      invalidField('session_id', `session_id names a session that ${problem}.`);
    if (session.agent !== agent || session.root_session_id) throw refuse('is no conversation with this agent');
    if (session.is_hidden) throw refuse('its end user has deleted');
    if (end_user !== null && session.end_user !== end_user) throw refuse("is not this end user's");
    if (session.end_user === null && session.user_id !== caller.userId) throw refuse("is another account's");
    return { user_id: session.user_id, end_user: session.end_user };
  }
}

function asUnknown(field: string): (error: unknown) => never {
  return (error) => {
    throw error instanceof Refusal ? invalidField(field, `${field} is not known.`) : error;
  };
}

function show(schedule: Schedule, last_run_status: RunStatus | null): ShownSchedule {
  const {
    id,
    agent,
    message,
    cron,
    at,
    timezone,
    end_user,
    session_id,
    paused,
    next_at,
    skipped,
    last_run_id,
    created_at,
  } = schedule;
  const next_times = next_at ? [next_at, ...timesAfter(schedule, next_at, TIMES_SHOWN - 1)] : [];
  const state = { paused, next_at, next_times, skipped, last_run_id, last_run_status };
  return { id, agent, message, cron, at, timezone, end_user, session_id, ...state, created_at };
}
