import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { IsObject } from 'class-validator';
import type { RunFailureCode } from '#core';
import { MAX_ATTACHMENTS, MB } from '#files';
import {
  type Feedback,
  MAX_CONTEXT_BYTES,
  ON_BUSY,
  type OnBusy,
  RATINGS,
  RUN_STATUSES,
  type RunStatus,
  type StatusBody,
  type Trigger,
  TRIGGERS,
} from '#runs';
import { MAX_SCHEMA_BYTES } from '#tools';
import { AttachmentDto } from '../../files/file.dto.js';
import { Choice, Field, Flag, FreeObject, Id, NullableText, Satisfies, Text, Time, Whole } from '../../http/fields.js';
import { CitationDto } from '../../knowledge/knowledge.dto.js';

export const MAX_MESSAGE_LENGTH = 100_000;

/** What a person may write beside a decision or a rating. */
const REMARK = { min: 0, max: 2000, optional: true, nullable: true, example: null };

const isListOfTexts = (value: unknown): boolean => Array.isArray(value) && value.every((id) => typeof id === 'string');

export const OutputSchema = (): PropertyDecorator =>
  Field(
    {
      optional: true,
      nullable: true,
      example: null,
      description: `A JSON Schema for the final reply, of at most ${MAX_SCHEMA_BYTES} bytes.`,
    },
    { type: Object },
    IsObject({ message: 'output_schema must be a JSON Schema object' }),
  );

export const Attachments = (): PropertyDecorator =>
  Field(
    { optional: true, example: [], description: "Ids of the caller's own files, from `POST /files`." },
    { type: [String], maxItems: MAX_ATTACHMENTS },
    Satisfies('ids', isListOfTexts, "attachments must be a list of files' ids"),
  );

export const Context = (): PropertyDecorator =>
  FreeObject({
    maxBytes: MAX_CONTEXT_BYTES,
    optional: true,
    nullable: true,
    example: null,
    description: "For the team's functions and tools. No model sees it.",
  });

export class SubmitRunDto {
  @Text({ max: MAX_MESSAGE_LENGTH, example: 'What is 17 * 23?' }) message!: string;
  @Whole({ optional: true, example: 10, description: 'Can only lower `MAX_ITERATIONS`.' }) max_iterations?: number;

  @Whole({
    optional: true,
    example: 50_000,
    description: 'The model is not asked again once the run has used this many tokens.',
  })
  max_tokens?: number;

  @OutputSchema() output_schema?: Record<string, unknown> | null;
  @Context() context?: Record<string, unknown> | null;

  @Attachments() attachments?: string[];

  @Choice(ON_BUSY, {
    optional: true,
    description:
      "If the session has an unfinished run: wait behind it, answer 409, cancel it, or join it. The default is the agent's `onBusy`, or else `queue`.",
  })
  on_busy?: OnBusy;

  @Text({
    max: 100,
    optional: true,
    nullable: true,
    example: null,
    description:
      'A run of this session. It and all later ones leave the conversation, and what they did is not done again.',
  })
  replace_from?: string | null;
}

export class DecisionDto {
  @Flag({ example: true }) approved!: boolean;
  @Text({ ...REMARK, description: 'The model is told it, and may pass it on to the user.' })
  reason?: string | null;

  @Text({ ...REMARK, description: 'For staff. No model and no end user sees it.' })
  note?: string | null;

  @FreeObject({
    maxBytes: MB,
    optional: true,
    nullable: true,
    example: null,
    description: "From staff, with an approval. They replace the call's whole, and are what runs.",
  })
  arguments?: Record<string, unknown> | null;
}

export class FeedbackDto {
  @Choice(RATINGS, {}) rating!: Feedback['rating'];
  @Text(REMARK) comment?: string | null;
}

export class AcceptedRunDto {
  @Id() run_id!: string;
  @ApiProperty({ enum: RUN_STATUSES, example: 'queued' }) status!: RunStatus;
  @ApiProperty({
    description: "Opens this run's stream for an hour, with no token.",
    example: '/runs/3f0c1c0e-8a55-4c7b-9d0a-6b1f0d5f2a41/stream?ticket=eyJ',
  })
  stream_url!: string;
}

export class RunErrorDto {
  @ApiProperty({ example: 'max_iterations' }) code!: RunFailureCode;
  @ApiProperty({ example: 'The model gave no answer in 25 iterations.' }) message!: string;
}

/** End users get no tokens and no cost. */
export class RunStatusDto implements StatusBody {
  @Id() run_id!: string;
  @Id() session_id!: string;
  @ApiProperty({ enum: RUN_STATUSES, example: 'completed' }) status!: RunStatus;
  @ApiProperty({ example: 480 }) tokens_used!: number;
  @ApiProperty({ example: 64, description: 'Part of `tokens_used`.' }) reasoning_tokens!: number;
  @ApiProperty({ example: 5 }) step_count!: number;
  @ApiProperty({ type: String, nullable: true, example: '17 * 23 is 391.' }) final_answer!: string | null;
  @ApiProperty({ example: false, description: 'Whether the model was cut off before the end of `final_answer`.' })
  truncated!: boolean;
  @ApiProperty({ type: [CitationDto], example: [] }) citations!: CitationDto[];
  @ApiProperty({ type: [AttachmentDto], example: [], description: 'The files that its tools made.' })
  attachments!: AttachmentDto[];
  @ApiProperty({ type: String, nullable: true, example: null, description: 'Set when the status is `needs_input`.' })
  question!: string | null;
  @ApiProperty({ allOf: [{}], nullable: true, example: null, description: 'Any JSON.' }) output!: unknown;
  @ApiProperty({ type: RunErrorDto, nullable: true, example: null }) error!: RunErrorDto | null;
  @Time() created_at!: Date;
  @Time({ nullable: true }) completed_at!: Date | null;
  @NullableText(null) agent!: string | null;
  @NullableText(null, 'The version that the run was submitted under.') agent_version!: string | null;
  @NullableText(null) end_user!: string | null;
  @NullableText(null, 'Set in the place of `agent`.') workflow!: string | null;
  @NullableText(null) tenant!: string | null;
  @NullableText(null, 'The label from `hooks.prepare`. Not for end users.') variant!: string | null;
  @ApiProperty({ enum: TRIGGERS }) trigger!: Trigger;
  @NullableText(null) parent_run_id!: string | null;
  @ApiProperty({ example: false }) replaced!: boolean;
  @ApiProperty({ type: FeedbackDto, nullable: true, example: null }) feedback!: Feedback | null;
  @ApiPropertyOptional({ type: FeedbackDto, nullable: true, example: null, description: 'Only for staff.' })
  staff_feedback?: Feedback | null;
  @ApiProperty({ example: 0, description: 'Part of `tokens_used`.' }) cached_tokens!: number;
  @ApiProperty({ type: Number, nullable: true, example: 0.0004, description: "Null if a model's price is unknown." })
  cost_usd!: number | null;
}

export class CitedPassageDto extends CitationDto {
  @ApiProperty({ example: 'Parcels arrive in 2 to 4 days.' }) text!: string;
}
