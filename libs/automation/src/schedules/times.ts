import { Cron } from 'croner';
import { invalidField, messageOf } from '#core';
import type { ScheduleFields } from './schedule.entity.js';

type Timing = Pick<ScheduleFields, 'cron' | 'at' | 'timezone'>;

/** So that "now", as a client's clock had it a moment ago, is not refused. */
const PAST_SLACK_MS = 60_000;

/** The times of a cron line after `time`. A fixed time that the clocks repeat counts once, and one that they skip comes late. */
export function timesAfter({ cron, timezone }: Timing, time: Date, count: number): Date[] {
  return cron === null ? [] : new Cron(cron, { timezone, fixedTimeRule: 'no-wildcard' }).nextRuns(count, time);
}

/** When a schedule with this timing first fires. It throws if the timing is wrong, or has no time left. */
export function firstTimeOf(timing: Timing, now: Date): Date {
  const { cron, at, timezone } = timing;
  if ((cron === null) === (at === null)) throw invalidField('cron', 'A schedule has cron or at, and not both.');
  checkZone(timezone);
  if (at !== null) {
    const time = new Cron(at, { timezone }).nextRun(new Date(now.getTime() - PAST_SLACK_MS));
    if (!time) throw invalidField('at', 'at is in the past.');
    return time;
  }
  const [time] = readCron(timing, now);
  if (!time) throw invalidField('cron', 'cron names no time that will come.');
  return time;
}

function readCron(timing: Timing, now: Date): Date[] {
  if (!/^\S+(\s+\S+){4,5}$/.test(timing.cron ?? '') || timing.cron?.includes(':'))
    throw invalidField('cron', 'cron must have five fields, or six with the seconds first, as in "30 9 * * 1-5".');
  try {
    return timesAfter(timing, now, 1);
  } catch (error) {
    throw invalidField('cron', `cron can't be read: ${messageOf(error).replace(/^CronPattern: /, '')}`);
  }
}

function checkZone(timeZone: string): void {
  try {
    new Intl.DateTimeFormat('en', { timeZone });
  } catch {
    throw invalidField('timezone', 'timezone must be the IANA name of a zone, such as Europe/Berlin.');
  }
}
