import { Controller, Get } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiProperty, ApiTags } from '@nestjs/swagger';
import { Config } from '#config';
import { ModelCatalog } from '#llm';
import { Admits, ApiToken, TEAM } from './auth/access.js';

export class ConfiguredModelDto {
  @ApiProperty({ example: 'gpt-5.6-luna' }) name!: string;
  @ApiProperty({ description: 'Whether a session without a `model` uses it.' }) default!: boolean;
  @ApiProperty({ description: 'Whether it is the rule-based stand-in for a real model.', example: false })
  offline!: boolean;
}

@ApiTags('Sessions')
@ApiToken()
@Admits(TEAM)
@Controller('models')
export class ModelsController {
  constructor(
    private readonly catalog: ModelCatalog,
    private readonly config: Config,
  ) {}

  @Get()
  @ApiOperation({ summary: 'List the models that a session may choose' })
  @ApiOkResponse({ type: [ConfiguredModelDto] })
  list(): ConfiguredModelDto[] {
    return this.catalog
      .names()
      .map((name) => ({ name, default: name === this.catalog.defaultName, offline: this.config.isOffline }));
  }
}
