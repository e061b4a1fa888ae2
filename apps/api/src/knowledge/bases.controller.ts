import { Controller, Get } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiProperty, ApiTags } from '@nestjs/swagger';
import { Config } from '#config';
import { Admits, ApiToken, STAFF } from '../auth/access.js';

export class BaseDto {
  @ApiProperty({ example: 'help' }) name!: string;
  @ApiProperty({ example: 'The help centre.' }) description!: string;
}

@ApiTags('Knowledge')
@ApiToken()
@Admits(STAFF)
@Controller('knowledge')
export class BasesController {
  constructor(private readonly config: Config) {}

  @Get()
  @ApiOperation({ summary: 'List knowledge bases', description: 'Those of the config file.' })
  @ApiOkResponse({ type: [BaseDto] })
  list(): BaseDto[] {
    return Object.entries(this.config.file.knowledge).map(([name, base]) => ({
      name,
      description: base.description ?? '',
    }));
  }
}
