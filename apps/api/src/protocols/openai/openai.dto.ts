import { ApiProperty } from '@nestjs/swagger';
import { Messages, type SentMessage } from '../chat/decoder.js';
import { Flag, Text } from '../../http/fields.js';

export class CompletionRequestDto {
  /** Clients send much else, such as a temperature, which the agent's or the session's own settings replace. */
  static readonly ignoresUnknownFields = true;

  @Text({ max: 200, example: 'support', description: "An agent's name, or a session's id." }) model!: string;
  @Messages('For an agent, the whole history. A session has its own.') messages!: SentMessage[];
  @Flag({ optional: true, nullable: true, default: false }) stream?: boolean | null;
}

export class ModelDto {
  @ApiProperty({ example: 'support', description: "An agent's name, or a session's id." }) id!: string;
  @ApiProperty({ enum: ['model'] }) object!: 'model';
  @ApiProperty({ example: 1772368200 }) created!: number;
  @ApiProperty({ example: 'agentcore' }) owned_by!: string;
  @ApiProperty({ example: 'Trip planning', description: 'Its name, or else its id.' }) name!: string;
}

export class ModelListDto {
  @ApiProperty({ enum: ['list'] }) object!: 'list';
  @ApiProperty({ type: [ModelDto] }) data!: ModelDto[];
}

export class CompletionDto {
  @ApiProperty({
    example: 'chatcmpl-3f0c1c0e-8a55-4c7b-9d0a-6b1f0d5f2a41',
    description: "`chatcmpl-` and the run's id.",
  })
  id!: string;
  @ApiProperty({ enum: ['chat.completion'] }) object!: string;
  @ApiProperty({ example: 1772368200 }) created!: number;
  @ApiProperty({ example: 'support' }) model!: string;
  @ApiProperty({
    type: [Object],
    example: [{ index: 0, message: { role: 'assistant', content: '391' }, finish_reason: 'stop' }],
  })
  choices!: object[];
  @ApiProperty({ type: Object, example: { prompt_tokens: 400, completion_tokens: 80, total_tokens: 480 } })
  usage?: object;
}
