import { Controller, Get, Res } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiProduces, ApiProperty, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { Config } from '#config';
import { findMetricsRefusal, Health } from '#platform';
import { Metrics } from '#telemetry';
import { Public } from './auth/access.js';
import { ApiErrors } from './http/error.dto.js';
import { Foreign } from './http/query.guard.js';
import { Backlog } from './telemetry/backlog.js';

export class HealthDto {
  @ApiProperty({ enum: ['ok'] }) status!: 'ok';
}

@ApiTags('Operations')
@Foreign()
@Controller()
export class HealthController {
  constructor(
    private readonly health: Health,
    private readonly metrics: Metrics,
    private readonly backlog: Backlog,
    private readonly config: Config,
  ) {}

  @Get('health')
  @Public()
  @ApiOperation({ summary: 'Check the stores' })
  @ApiOkResponse({ type: HealthDto })
  @ApiErrors(503)
  check(): Promise<HealthDto> {
    return this.health.check();
  }

  @Get('metrics')
  @Public()
  @ApiOperation({
    summary: 'Read the metrics, as Prometheus text',
    description: 'From this machine, or with `METRICS_TOKEN`.',
  })
  @ApiProduces('text/plain')
  @ApiOkResponse({ type: String })
  @ApiErrors(401)
  async scrape(@Res({ passthrough: true }) response: Response): Promise<string> {
    const refusal = findMetricsRefusal(response.req, this.config);
    if (refusal) throw refusal;
    await this.backlog.refresh();
    response.setHeader('Content-Type', this.metrics.contentType);
    return this.metrics.render();
  }
}
