import { Controller, Get } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiProperty, ApiTags } from '@nestjs/swagger';
import type { Caller } from '#auth';
import { Config } from '#config';
import { Bases } from '#knowledge';
import { Admits, ApiToken, CurrentCaller, STAFF } from '../auth/access.js';

export class BaseDto {
  @ApiProperty({ example: 'help' }) name!: string;
  @ApiProperty({ example: 'The help centre.' }) description!: string;
  @ApiProperty({ required: false, example: true }) per_tenant?: boolean;
}

@ApiTags('Knowledge')
@ApiToken()
@Admits(STAFF)
@Controller('knowledge')
export class BasesController {
  constructor(
    private readonly bases: Bases,
    private readonly config: Config,
  ) {}

  @Get()
  @ApiOperation({ summary: 'List knowledge bases', description: 'Those of the config file.' })
  @ApiOkResponse({ type: [BaseDto] })
  list(@CurrentCaller() caller: Caller): BaseDto[] {
    return this.bases.namesFor(caller).map((name) => {
      const { description, perTenant } = this.config.file.knowledge[name]!;
      return { name, description, per_tenant: perTenant };
    });
  }
}
