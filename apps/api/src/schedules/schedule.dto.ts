import { applyDecorators } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { z } from 'zod';
import { MAX_END_USER_ID_LENGTH } from '#auth';
import { type ShownSchedule, SKIPS } from '#automation';
import { RUN_STATUSES } from '#runs';
import { Anything, Flag, Id, NullableText, Satisfies, Text, Time } from '../http/fields.js';
import { MAX_MESSAGE_LENGTH } from '../protocols/native/run.dto.js';
import { TenantField } from '../tenants/tenant-field.js';

const UNSET = { optional: true, nullable: true, example: null };
const AGENT = { max: 200, example: 'support' };
const MESSAGE = { max: MAX_MESSAGE_LENGTH, trim: true, example: 'Tell the customer where their open orders are.' };
const ISO_TIME = z.iso.datetime({ offset: true, local: true });

const At = (): PropertyDecorator =>
  applyDecorators(
    Text({ ...UNSET, max: 40, description: 'One time, in place of `cron`. With no offset it is read in `timezone`.' }),
    Satisfies(
      'time',
      (at) => ISO_TIME.safeParse(at).success,
      'at must be an ISO 8601 time, such as 2026-03-01T09:30:00',
    ),
  );

export class NewScheduleDto {
  @Text({ ...AGENT, optional: true }) agent?: string;
  @Text({ ...MESSAGE, optional: true }) message?: string;
  @Text({ ...UNSET, max: 200, description: 'In place of `agent` and `message`.' }) workflow?: string | null;
  @Anything("The workflow's.") input?: object | null;

  @Text({
    ...UNSET,
    max: 200,
    trim: true,
    example: '30 9 * * 1-5',
    description: 'Five fields, or six with the seconds first.',
  })
  cron?: string | null;

  @At() at?: string | null;
  @Text({ max: 100, optional: true, default: 'UTC', example: 'Europe/Berlin' }) timezone?: string;
  @Text({ ...UNSET, max: MAX_END_USER_ID_LENGTH, description: 'Without one, the runs are your own.' }) end_user?:
    string | null;
  @TenantField("The end user's.") tenant?: string | null;
  @Text({ ...UNSET, max: 100, description: 'Without one, each run has a new session.' }) session_id?: string | null;
  @Flag({ optional: true, default: false, example: false }) paused?: boolean;
}

/** Every field may be left out of a change. */
export class ScheduleChangesDto extends NewScheduleDto {}

export class ScheduleDto implements ShownSchedule {
  @Id() id!: string;
  @NullableText(AGENT.example) agent!: string | null;
  @NullableText(MESSAGE.example) message!: string | null;
  @NullableText(null) workflow!: string | null;
  @ApiProperty({ type: Object, nullable: true, example: null }) input!: object | null;
  @NullableText('30 9 * * 1-5') cron!: string | null;
  @NullableText(null) at!: string | null;
  @ApiProperty({ example: 'Europe/Berlin' }) timezone!: string;
  @NullableText('customer-17') end_user!: string | null;
  @NullableText(null) tenant!: string | null;
  @NullableText(null) session_id!: string | null;
  @ApiProperty({ example: false }) paused!: boolean;
  @Time({ nullable: true, description: 'Null while it is paused, and once it has no time left.' })
  next_at!: Date | null;
  @ApiProperty({ type: String, isArray: true, format: 'date-time', description: 'Up to three.' }) next_times!: Date[];
  @ApiProperty({ enum: SKIPS, nullable: true, example: null, description: 'Why its latest time started no run.' })
  skipped!: ShownSchedule['skipped'];
  @NullableText(null) last_run_id!: string | null;
  @ApiProperty({ enum: RUN_STATUSES, nullable: true, example: null })
  last_run_status!: ShownSchedule['last_run_status'];
  @Time() created_at!: Date;
}
