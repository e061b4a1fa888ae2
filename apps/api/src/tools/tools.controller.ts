import { Controller, Get, Query, Res } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiProperty, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { ToolRegistry } from '#tools';
import { ApiToken } from '../auth/access.js';
import { sendPage, WholeListQuery } from '../http/paging.js';

class ToolDto {
  @ApiProperty({ example: 'calculator' }) name!: string;
  @ApiProperty({ example: 'Evaluate arithmetic.' }) description!: string;
  @ApiProperty({
    type: Object,
    description: 'A JSON Schema.',
    example: { type: 'object', properties: { expression: { type: 'string' } }, required: ['expression'] },
  })
  parameters!: object;
  @ApiProperty({ description: 'Whether a call that was cut off is started again.' }) idempotent!: boolean;
  @ApiProperty({ description: 'Whether each call waits for a decision.', example: false }) approval!: boolean;
}

@ApiTags('Tools')
@ApiToken()
@Controller('tools')
export class ToolsController {
  constructor(private readonly registry: ToolRegistry) {}

  @Get()
  @ApiOperation({ summary: 'List tools', description: 'What a session can enable, by name.' })
  @ApiOkResponse({ type: [ToolDto] })
  list(
    @Query() { cursor = 0, limit = Infinity }: WholeListQuery,
    @Res({ passthrough: true }) response: Response,
  ): ToolDto[] {
    const tools = this.registry.all();
    const end = cursor + limit;
    const page = sendPage(response, { items: tools.slice(cursor, end), next: end < tools.length ? end : undefined });
    return page.map(({ name, description, parameters, idempotent, approval }) => ({
      name,
      description,
      parameters,
      idempotent,
      approval,
    }));
  }
}
