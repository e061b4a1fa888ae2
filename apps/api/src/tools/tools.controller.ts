import { Controller, Get, Query, Res } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiProperty, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { type Caller, roleOf } from '#auth';
import { ToolRegistry } from '#tools';
import { Admits, ApiToken, CurrentCaller, TEAM } from '../auth/access.js';
import { sendPage, sliceOf, WholeListQuery } from '../http/paging.js';

export class ToolDto {
  @ApiProperty({ example: 'calculator' }) name!: string;
  @ApiProperty({ example: 'Evaluate arithmetic.' }) description!: string;
  @ApiProperty({
    type: Object,
    description: 'A JSON Schema.',
    example: { type: 'object', properties: { expression: { type: 'string' } }, required: ['expression'] },
  })
  parameters!: object;
  @ApiProperty({ description: 'Whether a call that was cut off is started again.' }) idempotent!: boolean;
  @ApiProperty({ description: 'Whether a call may wait for a decision.', example: false }) approval!: boolean;
}

@ApiTags('Tools')
@ApiToken()
@Admits(TEAM)
@Controller('tools')
export class ToolsController {
  constructor(private readonly registry: ToolRegistry) {}

  @Get()
  @ApiOperation({ summary: 'List tools', description: 'What you can enable in a session, by name.' })
  @ApiOkResponse({ type: [ToolDto] })
  list(
    @CurrentCaller() caller: Caller,
    @Query() page: WholeListQuery,
    @Res({ passthrough: true }) response: Response,
  ): ToolDto[] {
    const open = this.registry.all().filter((tool) => this.registry.isOpenTo(roleOf(caller), tool));
    const tools = sendPage(response, sliceOf(open, page));
    return tools.map(({ name, description, parameters, idempotent, approval }) => ({
      name,
      description,
      parameters,
      idempotent,
      approval: Boolean(approval),
    }));
  }
}
