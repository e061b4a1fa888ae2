import { Body, Controller, Delete, Get, Param, Patch, Post, Query, Req, Res } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Request, Response } from 'express';
import type { Caller } from '#auth';
import { Schedules } from '#automation';
import { ADMINS, Admits, ApiToken, CurrentCaller } from '../auth/access.js';
import { ApiErrors } from '../http/error.dto.js';
import { ApiIdempotencyKey, idempotencyKeyOf } from '../http/idempotency-key.js';
import { NoContent } from '../http/no-content.js';
import { sendPage } from '../http/paging.js';
import { TenantPageQuery } from '../tenants/tenant-field.js';
import { NewScheduleDto, ScheduleChangesDto, ScheduleDto } from './schedule.dto.js';

@ApiTags('Schedules')
@ApiToken()
@Admits(ADMINS)
@Controller('schedules')
export class SchedulesController {
  constructor(private readonly schedules: Schedules) {}

  @Post()
  @ApiOperation({ summary: 'Make a schedule', description: 'It sends its message to its agent at each of its times.' })
  @ApiIdempotencyKey()
  @ApiCreatedResponse({ type: ScheduleDto })
  @ApiErrors(409)
  create(
    @CurrentCaller() caller: Caller,
    @Body() fields: NewScheduleDto,
    @Req() request: Request,
  ): Promise<ScheduleDto> {
    return this.schedules.create(caller, fields, idempotencyKeyOf(request));
  }

  @Get()
  @ApiOperation({ summary: 'List schedules', description: 'Newest first.' })
  @ApiOkResponse({ type: [ScheduleDto] })
  @ApiErrors(422)
  async list(
    @CurrentCaller() caller: Caller,
    @Query() { tenant, ...page }: TenantPageQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<ScheduleDto[]> {
    return sendPage(response, await this.schedules.list(caller, page, tenant));
  }

  @Get(':id')
  @ApiOperation({ summary: 'Get a schedule' })
  @ApiOkResponse({ type: ScheduleDto })
  @ApiErrors(404)
  get(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<ScheduleDto> {
    return this.schedules.get(caller, id);
  }

  @Patch(':id')
  @ApiOperation({ summary: 'Change a schedule', description: 'Only the fields that are given change.' })
  @ApiOkResponse({ type: ScheduleDto })
  @ApiErrors(404)
  update(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Body() changes: ScheduleChangesDto,
  ): Promise<ScheduleDto> {
    return this.schedules.update(caller, id, changes);
  }

  @Delete(':id')
  @NoContent()
  @ApiOperation({ summary: 'Delete a schedule', description: 'Its runs stay.' })
  @ApiErrors(404)
  delete(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<void> {
    return this.schedules.delete(caller, id);
  }
}
