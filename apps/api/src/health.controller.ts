import { Controller, Get } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiProperty, ApiTags } from '@nestjs/swagger';
import { Health } from '#platform';
import { Public } from './auth/access.js';
import { ApiErrors } from './http/error.dto.js';

class HealthDto {
  @ApiProperty({ enum: ['ok'] }) status!: 'ok';
}

@ApiTags('Operations')
@Controller()
export class HealthController {
  constructor(private readonly health: Health) {}

  @Get('health')
  @Public()
  @ApiOperation({ summary: 'Check the stores' })
  @ApiOkResponse({ type: HealthDto })
  @ApiErrors(503)
  check(): Promise<HealthDto> {
    return this.health.check();
  }
}
