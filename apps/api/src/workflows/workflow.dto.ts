import { ApiProperty } from '@nestjs/swagger';
import type { NamedProfileDto } from '../agents/agent-run.dto.js';
import { Anything, Id } from '../http/fields.js';
import { AcceptedRunDto } from '../protocols/native/run.dto.js';

export class WorkflowDto {
  @ApiProperty({ example: 'triage' }) name!: string;
  @ApiProperty({ example: 'Labels new tickets.' }) description!: string;
  @ApiProperty({ type: Object, nullable: true, example: null, description: 'A JSON Schema.' }) input_schema!:
    object | null;
}

export class WorkflowRunDto {
  @Anything("It must fit the workflow's schema. By default `{}`.") input?: unknown;
  @Anything('Whom the run is for: an id, or `{id, name?, attributes?, private?, tenant?}`.') end_user?:
    string | NamedProfileDto | null;
}

export class StartedRunDto extends AcceptedRunDto {
  @Id() session_id!: string;
}
