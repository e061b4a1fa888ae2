import { isDeepStrictEqual } from 'node:util';
import { Inject, Injectable } from '@nestjs/common';
import { isUUID } from 'class-validator';
import { type FindOptionsWhere, In, Repository } from 'typeorm';
import { type Caller, type EndUserKey, EndUsers, isOfTeam, tenantFor, tenantWhere } from '#auth';
import { Config } from '#config';
import { invalidField, notFound, Refusal } from '#core';
import { Database, isUniqueViolation, newestFirst, type Page, type PageRequest } from '#database';
import type { Run, RunStatus } from '#runs';
import { Agents, Sessions } from '#sessions';
import { acceptWorkflowInput } from '../workflows/workflow-input.js';
import { Schedule, type ScheduleFields, type ShownSchedule } from './schedule.entity.js';
import { firstTimeOf, timesAfter } from './times.js';

const DEFAULTS = {
  agent: null,
  message: null,
  workflow: null,
  input: null,
  cron: null,
  at: null,
  timezone: 'UTC',
  end_user: null,
  tenant: null,
  session_id: null,
  paused: false,
};
const TIMES_SHOWN = 3;
const STATUSES = 'SELECT id, status FROM runs WHERE id = ANY($1)';

type Owner = Pick<Schedule, 'user_id' | 'end_user' | 'tenant'>;

/** What admins do with schedules. `Scheduler` fires them. */
@Injectable()
export class Schedules {
  constructor(
    @Inject(Schedule) private readonly schedules: Repository<Schedule>,
    private readonly endUsers: EndUsers,
    private readonly sessions: Sessions,
    private readonly database: Database,
    private readonly agents: Agents,
    private readonly config: Config,
  ) {}

  async create(caller: Caller, given: Partial<ScheduleFields>, key?: string): Promise<ShownSchedule> {
    const idempotency_key = key === undefined ? null : `${caller.userId} ${key}`;
    const known = idempotency_key && (await this.schedules.findOneBy({ idempotency_key }));
    if (known) return this.repeated(caller, known, given);
    const asked = { ...DEFAULTS, ...given };
    const fields = { ...asked, input: await this.checkWork(caller, asked) };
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

  async list(caller: Caller, page: PageRequest, tenant?: string): Promise<Page<ShownSchedule>> {
    const { items, next } = await newestFirst(this.schedules, this.reachOf(caller, tenant), page);
    return { items: await this.shown(items), next };
  }

  async ofEndUser(caller: Caller, { id, tenant }: EndUserKey): Promise<ShownSchedule[]> {
    const { userId } = await this.endUsers.find({ id, tenant });
    return this.shown(await this.schedules.findBy({ ...this.reachOf(caller), user_id: userId }));
  }

  async get(caller: Caller, id: string): Promise<ShownSchedule> {
    return (await this.shown([await this.find(caller, id)]))[0]!;
  }

  /** Only what changes is written, so that a time which fires meanwhile is not put back. */
  async update(caller: Caller, id: string, asked: Partial<ScheduleFields>): Promise<ShownSchedule> {
    const current = await this.find(caller, id);
    // Giving one of the two takes the other away.
    const wanted = {
      ...(asked.cron && { at: null }),
      ...(asked.at && { cron: null }),
      ...(asked.workflow && { agent: null, message: null }),
      ...(asked.agent && { workflow: null, input: null }),
      ...asked,
    };
    const differing = Object.entries(wanted).filter(([field, value]) => current[field as keyof Schedule] !== value);
    const changes: Partial<Schedule> = Object.fromEntries(differing);
    const fields = { ...current, ...changes };
    const changesAny = (...names: (keyof ScheduleFields)[]): boolean => names.some((name) => name in changes);

    if (changesAny('agent', 'message', 'workflow', 'input', 'session_id'))
      changes.input = await this.checkWork(caller, fields, current);
    if (changesAny('cron', 'at', 'timezone') || changes.paused === false)
      changes.next_at = firstTimeOf(fields, new Date());
    if (fields.paused) changes.next_at = null;
    // Otherwise one admin could speak as another.
    const speaksAsAccount = changesAny('message', 'workflow') && fields.end_user === null;
    if (changesAny('agent', 'end_user', 'tenant', 'session_id') || speaksAsAccount)
      Object.assign(changes, await this.ownerOf(caller, fields));
    // A new time, agent or session is a new start.
    if (changes.next_at || changesAny('agent', 'workflow', 'session_id')) changes.skipped = null;
    if (Object.keys(changes).length) await this.schedules.update({ id }, changes);
    return this.get(caller, id);
  }

  async delete(caller: Caller, id: string): Promise<void> {
    await this.schedules.delete({ id: (await this.find(caller, id)).id });
  }

  /** The refusal names the schedule, so that a client whose answer was lost can change it, and need not make another. */
  private repeated(caller: Caller, known: Schedule, given: Partial<ScheduleFields>): Promise<ShownSchedule> {
    // A session brings its end user.
    const asked = {
      ...DEFAULTS,
      ...given,
      end_user: given.end_user ?? (given.session_id ? known.end_user : null),
      tenant: given.tenant ?? known.tenant,
    };
    if (
      Object.entries(asked).every(([field, value]) =>
        isDeepStrictEqual(known[field as keyof Schedule], field === 'input' && known.workflow ? (value ?? {}) : value),
      )
    )
      return this.get(caller, known.id);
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

  private reachOf(caller: Caller, tenant?: string): FindOptionsWhere<Schedule> {
    const offered = !isOfTeam(caller) && { agent: In(this.agents.list(caller).map(({ name }) => name)) };
    return { ...tenantWhere(caller, tenant), ...offered };
  }

  private async find(caller: Caller, id: string): Promise<Schedule> {
    const schedule = isUUID(id, 'loose') && (await this.schedules.findOneBy({ ...this.reachOf(caller), id }));
    if (!schedule) throw notFound('schedule');
    return schedule;
  }

  /** Gives the input to store. An agent that is gone may stay, so that its schedule can still be edited. */
  private async checkWork(
    caller: Caller,
    { agent, message, workflow, input, session_id }: ScheduleFields,
    current?: Schedule,
  ): Promise<object | null> {
    if (workflow === null) {
      if (agent === null || (agent !== current?.agent && !this.agents.list(caller).some(({ name }) => name === agent)))
        throw invalidField('agent', 'agent must be the name of an agent. GET /agents lists them.');
      if (message === null) throw invalidField('message', 'message is needed with an agent.');
      if (input !== null) throw invalidField('input', 'input is only for a workflow.');
      return null;
    }
    if ((agent ?? message ?? session_id) !== null)
      throw invalidField('workflow', 'workflow takes no agent, message or session_id.');
    if (!isOfTeam(caller) || !this.config.workflow(workflow))
      throw invalidField('workflow', 'workflow must be the name of a workflow. GET /workflows lists them.');
    return (await acceptWorkflowInput(this.config, workflow, input)).input as object;
  }

  private async ownerOf(caller: Caller, { agent, end_user, session_id, ...named }: ScheduleFields): Promise<Owner> {
    const tenant = tenantFor(caller, named.tenant);
    if (session_id === null) {
      if (end_user === null && tenant !== caller.tenant)
        throw invalidField('tenant', "tenant needs an end_user, since the runs would be your own and not a tenant's.");
      const owner =
        end_user === null ? caller : await this.endUsers.find({ id: end_user, tenant }).catch(asUnknown('end_user'));
      return { user_id: owner.userId, end_user, tenant: tenant ?? null };
    }
    const session = await this.sessions.get(caller, session_id, 'oversee').catch(asUnknown('session_id'));
    const refuse = (problem: string): Refusal =>
      invalidField('session_id', `session_id names a session that ${problem}.`);
    if (session.agent !== agent || session.root_session_id) throw refuse('is no conversation with this agent');
    if (session.is_hidden) throw refuse('its end user has deleted');
    if (end_user !== null && session.end_user !== end_user) throw refuse("is not this end user's");
    if (tenant !== undefined && session.tenant !== tenant) throw refuse("is not this tenant's");
    if (session.end_user === null && session.user_id !== caller.userId) throw refuse("is another account's");
    return { user_id: session.user_id, end_user: session.end_user, tenant: session.tenant };
  }
}

function asUnknown(field: string): (error: unknown) => never {
  return (error) => {
    throw error instanceof Refusal ? invalidField(field, `${field} is not known.`) : error;
  };
}

function show(schedule: Schedule, last_run_status: RunStatus | null): ShownSchedule {
  const { id, agent, message, workflow, input, end_user, tenant, session_id, created_at } = schedule;
  const { cron, at, timezone, paused, next_at, skipped, last_run_id } = schedule;
  const next_times = next_at ? [next_at, ...timesAfter(schedule, next_at, TIMES_SHOWN - 1)] : [];
  const work = { agent, message, workflow, input, end_user, tenant, session_id };
  const times = { cron, at, timezone, paused, next_at, next_times };
  return { id, ...work, ...times, skipped, last_run_id, last_run_status, created_at };
}
