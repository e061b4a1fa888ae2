import { Controller, Get, HttpCode, Param, Post, Query, Res } from '@nestjs/common';
import { ApiAcceptedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { Deliveries } from '#automation';
import { Admits, ApiToken } from '../auth/access.js';
import { ApiErrors } from '../http/error.dto.js';
import { sendPage } from '../http/paging.js';
import { DeliveriesQuery, DeliveryDto } from './delivery.dto.js';

@ApiTags('Webhooks')
@ApiToken()
@Admits('admin')
@Controller('webhooks/deliveries')
export class DeliveriesController {
  constructor(private readonly deliveries: Deliveries) {}

  @Get()
  @ApiOperation({ summary: 'List deliveries', description: 'Newest first. Each is kept for 14 days.' })
  @ApiOkResponse({ type: [DeliveryDto] })
  @ApiErrors(422)
  async list(
    @Query() { status, ...page }: DeliveriesQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<DeliveryDto[]> {
    return sendPage(response, await this.deliveries.list(status, page));
  }

  @Post(':id/retry')
  @HttpCode(202)
  @ApiOperation({ summary: 'Send a delivery again', description: 'At once, with the same `webhook-id`.' })
  @ApiAcceptedResponse({ type: DeliveryDto })
  @ApiErrors(404, 409)
  retry(@Param('id') id: string): Promise<DeliveryDto> {
    return this.deliveries.retry(id);
  }
}
