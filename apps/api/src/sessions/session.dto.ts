import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { MAX_END_USER_ID_LENGTH } from '#auth';
import { GROUNDING_MODES, type GroundingMode, RUN_STATUSES, type RunStatus, type Trigger, TRIGGERS } from '#runs';
import { type Mode, MODES, type ShownMessage } from '#sessions';
import { AttachmentDto } from '../files/file.dto.js';
import { Choice, Field, Flag, FreeObject, Id, NullableText, Satisfies, Text, Time } from '../http/fields.js';
import { PageQuery } from '../http/paging.js';
import { Attachments, MAX_MESSAGE_LENGTH } from '../protocols/native/run.dto.js';
import { TenantPageQuery } from '../tenants/tenant-field.js';

const MAX_METADATA_BYTES = 16_000;

const AuthorsName = (): PropertyDecorator =>
  ApiPropertyOptional({ type: String, nullable: true, description: "For staff's: the account's `username`." });

const isNames = (value: unknown): boolean => Array.isArray(value) && value.every((name) => typeof name === 'string');

export class SessionSettingsDto {
  @Text({ max: 200, trim: true, optional: true, nullable: true, example: 'Trip planning' }) name?: string | null;

  @Text({
    min: 0,
    max: 100_000,
    optional: true,
    nullable: true,
    example: 'Answer briefly.',
    description: "Added to the server's own prompt.",
  })
  system_prompt?: string | null;

  @Field(
    {
      optional: true,
      default: [],
      example: ['calculator', 'get_current_datetime'],
      description: 'The only tools that the session may run.',
    },
    { type: 'array', items: { $ref: '#/components/schemas/ToolName' } },
    Satisfies('names', isNames, 'tools_enabled must be a list of tool names'),
  )
  tools_enabled?: string[];

  @Text({
    max: 200,
    optional: true,
    nullable: true,
    example: null,
    description: 'A configured model. Null means `CHAT_MODEL`.',
  })
  model?: string | null;

  @Choice(GROUNDING_MODES, {
    optional: true,
    default: 'declared',
    description:
      '`declared` refuses a call that the model labels as assumed. `verified` also refuses one with an identifier or figure that has no source.',
  })
  grounding?: GroundingMode;

  @Flag({ optional: true, default: true, description: 'False neither recalls nor stores long-term memories.' })
  memory?: boolean;
}

export class NewSessionDto extends SessionSettingsDto {
  @Text({
    max: 200,
    optional: true,
    nullable: true,
    example: null,
    description: 'With an agent, only `name` and `metadata` may be set.',
  })
  agent?: string | null;

  @FreeObject({
    maxBytes: MAX_METADATA_BYTES,
    optional: true,
    nullable: true,
    example: null,
    description: 'Your own. The model never sees it.',
  })
  metadata?: object | null;

  @Text({
    max: 255,
    optional: true,
    nullable: true,
    example: null,
    description: 'Your own id for the chat. If the caller has a session with this agent and id, that one is given.',
  })
  chat_id?: string | null;
}

export class SessionsQuery extends TenantPageQuery {
  @Text({ max: 200, optional: true, description: "For staff, any filter lists everybody's sessions." })
  agent?: string;
  @Text({ max: MAX_END_USER_ID_LENGTH, optional: true }) end_user?: string;
  @Choice(MODES, { optional: true, description: '`human` is the queue, with the longest wait first.' }) mode?: Mode;
}

export class SessionRunsQuery extends PageQuery {
  @Choice(['staff'], { optional: true, description: "Adds staff's replies, each in its turn." }) include?: 'staff';
}

/** End users get no settings but `name`. */
export class SessionDto extends SessionSettingsDto {
  @Id() id!: string;
  @NullableText(null) agent!: string | null;
  @NullableText(null) end_user!: string | null;
  @ApiPropertyOptional({ example: 'acme' }) tenant?: string;
  @ApiProperty({ type: Object, nullable: true, example: null }) metadata!: object | null;
  @NullableText(null, "The client's own id for the chat.") chat_id!: string | null;
  @ApiProperty({ enum: MODES }) mode!: Mode;
  @ApiPropertyOptional({
    type: String,
    nullable: true,
    example: null,
    description: 'This and the next three are for staff.',
  })
  handoff_reason?: string | null;
  @ApiPropertyOptional({ type: String, format: 'date-time', nullable: true, example: null })
  waiting_since?: Date | null;
  @ApiPropertyOptional({ type: String, nullable: true, example: null }) assignee?: string | null;
  @ApiPropertyOptional({ type: String, nullable: true, example: null }) assignee_name?: string | null;
  @Time() created_at!: Date;
}

export class RecentRunDto {
  @Id() id!: string;
  @ApiProperty({ enum: RUN_STATUSES, example: 'completed' }) status!: RunStatus;
  @ApiProperty({ enum: TRIGGERS }) trigger!: Trigger;
  @ApiProperty({ example: false }) replaced!: boolean;
  @ApiProperty({ example: 'What is 17 * 23?' }) user_message!: string;
  @ApiProperty({ type: [AttachmentDto], required: false }) attachments?: AttachmentDto[];
  @AuthorsName() author_name?: string | null;
  @Time() created_at!: Date;
}

export class SessionDetailDto extends SessionDto {
  @ApiProperty({ type: [RecentRunDto], description: 'The latest 20, newest first.' }) runs!: RecentRunDto[];
  @ApiProperty({ required: false, description: "True if you may only oversee it: somebody else's, or a child run's." })
  read_only?: boolean;
}

export class ReplyDto {
  @Text({
    min: 0,
    max: MAX_MESSAGE_LENGTH,
    trim: true,
    example: 'I will look into it.',
    optional: true,
    description: 'A file needs none.',
  })
  text?: string;
  @Attachments() attachments?: string[];
}

export class MessageDto implements ShownMessage {
  @ApiProperty({ example: 'my-message' }) id!: string;
  @ApiProperty({ enum: ['user', 'agent', 'staff'] }) author!: ShownMessage['author'];
  @AuthorsName() author_name?: string | null;
  @ApiProperty({ enum: ['user', 'assistant'] }) role!: 'user' | 'assistant';
  @ApiProperty({ example: 'What is 17 * 23?' }) content!: string;
  @Id() run_id!: string;
  @ApiProperty({ type: [AttachmentDto], required: false }) attachments?: AttachmentDto[];
}
