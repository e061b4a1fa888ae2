import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { IsUUID, Matches } from 'class-validator';
import { MAX_END_USER_ID_LENGTH } from '#auth';
import { MAX_VARIANT_LENGTH } from '#config';
import {
  type Approval,
  APPROVAL_STATUSES,
  type ApprovalStatus,
  type Arguments,
  type Feedback,
  PREVIEW_LENGTH,
  RATINGS,
  type Receipt,
  RUN_CURSOR,
  RUN_STATUSES,
  type RunStatus,
  USAGE_GROUPS,
  USAGE_MEASURES,
  type UsageGroup,
  type UsageMeasure,
  type UsageRow,
} from '#runs';
import { Choice, Id, NullableText, QueryTime, Text, Time } from '../http/fields.js';
import { LimitQuery } from '../http/paging.js';
import { RunStatusDto } from '../protocols/native/run.dto.js';
import { TenantField, TenantPageQuery } from '../tenants/tenant-field.js';

const CURSOR = { max: 1000, optional: true, description: 'From the `Link` header of the page before.' };

export class RunsQuery extends LimitQuery {
  @Choice(RUN_STATUSES, { optional: true }) status?: RunStatus;
  @Text({ max: 200, optional: true }) agent?: string;
  @Text({ max: 200, optional: true }) workflow?: string;
  @Text({ max: MAX_END_USER_ID_LENGTH, optional: true }) end_user?: string;
  @TenantField("Only this tenant's. `end_user` is looked for in it, or else in none.") tenant?: string;
  @Text({ max: MAX_VARIANT_LENGTH, optional: true, description: 'A label from `hooks.prepare`.' }) variant?: string;
  @Choice(['approval'], { optional: true, description: 'Runs with a call that waits for one, in the background too.' })
  awaiting?: 'approval';
  @Choice(RATINGS, { optional: true }) feedback?: Feedback['rating'];
  @QueryTime('Runs submitted from this time on.') since?: string;
  @QueryTime('Runs submitted before this time.') until?: string;
  @Choice(['preview'], { optional: true, description: 'Adds `preview`, `awaiting` and `mode`.' }) include?: 'preview';
  @Matches(RUN_CURSOR, { message: 'cursor must be one from a Link header' }) @Text(CURSOR) cursor?: string;
}

export class ListedRunDto extends RunStatusDto {
  @ApiPropertyOptional({ description: `With \`include=preview\`: the message's first ${PREVIEW_LENGTH} characters.` })
  preview?: string;
  @ApiPropertyOptional({
    enum: ['approval'],
    nullable: true,
    description: 'With it too: what the filter `awaiting` finds.',
  })
  awaiting?: 'approval' | null;
  @ApiPropertyOptional({ enum: ['agent', 'human'], description: "With it too: its conversation's, as it is now." })
  mode?: 'agent' | 'human';
}

export class ApprovalsQuery extends TenantPageQuery {
  @Choice(APPROVAL_STATUSES, { optional: true, default: 'pending' }) status: ApprovalStatus = 'pending';
  @Choice(['newest', 'oldest'], { optional: true, default: 'newest' }) order?: 'newest' | 'oldest';

  @Choice(['me', 'customer'], {
    optional: true,
    description: '`customer` gives staff the calls that a user is to confirm, and `me` the rest.',
  })
  for?: 'me' | 'customer';

  @IsUUID('loose', { message: "session_id must be a session's id" })
  @Text({
    max: 36,
    optional: true,
    description: "One conversation's, with those of its child runs and background calls.",
  })
  session_id?: string;
}

export class UsageQuery extends LimitQuery {
  @Choice(USAGE_GROUPS, { optional: true, default: 'agent' }) group_by: UsageGroup = 'agent';
  @TenantField("Only this tenant's.") tenant?: string;
  @QueryTime('From the start of this UTC day.') since?: string;
  @QueryTime('UTC days that begin before this time.') until?: string;
  @Choice(USAGE_MEASURES, { optional: true, description: 'Gives one page, of the rows with the most of this.' })
  top?: UsageMeasure;
  @Text(CURSOR) cursor?: string;
}

export class ApprovalDto implements Approval {
  @Id() run_id!: string;
  @ApiProperty({ type: String, example: 'a1B2c3D4e' }) call_id!: string;
  @Id() session_id!: string;
  @Id("The session of the conversation, which differs for a child run's call.") root_session_id!: string;
  @NullableText('support') agent!: string | null;
  @NullableText('customer-17') end_user!: string | null;
  @ApiPropertyOptional({ example: 'acme' }) tenant?: string;
  @ApiProperty({ type: String, example: 'refund' }) name!: string;
  @ApiPropertyOptional({ description: "The name of the workflow's step that it is." }) step?: string;
  @ApiProperty({ type: Object, example: { order_id: 'A-1001' } }) arguments?: Arguments;
  @ApiPropertyOptional({
    type: 'array',
    items: { $ref: '#/components/schemas/Receipt' },
    description: 'Not for end users.',
  })
  provenance?: Receipt[];
  @ApiPropertyOptional({ enum: ['staff', 'user'], description: "Who is to decide, in an agent's session." })
  approver?: Approval['approver'];
  @ApiPropertyOptional({ type: [String], description: 'The arguments that the server filled in. Not for end users.' })
  bound?: string[];
  @Time() created_at!: Date;
  @ApiPropertyOptional({ description: 'Once it is decided.' }) approved?: boolean;
  @ApiPropertyOptional({ type: String, nullable: true, description: 'Not for end users.' }) reason?: string | null;
  @ApiPropertyOptional({ description: 'Only for staff.' }) note?: string;
  @ApiPropertyOptional({ enum: ['staff', 'user'], description: 'Not for end users.' }) decided_as?: 'staff' | 'user';
  @ApiPropertyOptional({ format: 'uuid', description: 'Not for end users.' }) decided_by?: string;
  @ApiPropertyOptional({ example: 'Ada', description: 'Not for end users.' }) decided_by_name?: string;
  @ApiPropertyOptional({ type: Object, description: "The model's own, if staff changed them. Not for end users." })
  asked_arguments?: Arguments;
  @ApiPropertyOptional({
    enum: ['under_way', 'done', 'failed', 'unknown', 'never_ran'],
    description: 'What became of a call that was approved. Not for end users.',
  })
  effect?: Approval['effect'];
  @ApiPropertyOptional({ description: 'The start of its result, if that was an error. Not for end users.' })
  error?: string;
}

export class UsageDto implements UsageRow {
  @ApiProperty({ example: 'support' }) key!: string;
  @ApiPropertyOptional({ example: 'acme', description: 'Only by end user.' }) tenant?: string;
  @ApiProperty({ example: 120 }) runs!: number;
  @ApiProperty({ example: 2 }) failures!: number;
  @ApiProperty({ example: 310_000 }) input_tokens!: number;
  @ApiProperty({ example: 24_000 }) output_tokens!: number;
  @ApiProperty({ example: 190_000, description: 'Part of `input_tokens`.' }) cached_tokens!: number;
  @ApiProperty({ type: Number, nullable: true, example: 0.06, description: 'Of the replies whose price is known.' })
  cost_usd!: number | null;
  @ApiPropertyOptional({ example: 31, description: 'Only by variant: the runs that their users rated so.' })
  rated_up?: number;
  @ApiPropertyOptional({ example: 4 }) rated_down?: number;
}
