import { ApiProperty } from '@nestjs/swagger';
import { GROUNDING_MODES, type GroundingMode, RUN_STATUSES, type RunStatus } from '#runs';
import type { Session } from '#sessions';
import { Choice, Field, Flag, Id, Satisfies, Text, Time } from '../http/fields.js';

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

export class SessionDto extends SessionSettingsDto {
  @Id() id!: string;
  @Time() created_at!: Date;
}

export class RecentRunDto {
  @Id() id!: string;
  @ApiProperty({ enum: RUN_STATUSES, example: 'completed' }) status!: RunStatus;
  @ApiProperty({ example: 'What is 17 * 23?' }) user_message!: string;
  @Time() created_at!: Date;
}

export class SessionDetailDto extends SessionDto {
  @ApiProperty({ type: [RecentRunDto], description: 'The latest 20, newest first.' }) runs!: RecentRunDto[];
}

export class MessageDto {
  @ApiProperty({ enum: ['user', 'assistant'] }) role!: 'user' | 'assistant';
  @ApiProperty({ example: 'What is 17 * 23?' }) content!: string;
}

export function toSessionDto({
  id,
  name,
  system_prompt,
  tools_enabled,
  model,
  grounding,
  memory,
  created_at,
}: Session): SessionDto {
  return { id, name, system_prompt, tools_enabled, model, grounding, memory, created_at };
}
