import { Body, Controller, Delete, Get, Param, Put, Query, Res } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { type Caller, type Tenant, Tenants } from '#auth';
import { Usage } from '#runs';
import { Erasure } from '#sessions';
import { ADMINS, Admits, ApiToken, CurrentCaller, STAFF } from '../auth/access.js';
import { ApiErrors } from '../http/error.dto.js';
import { NoContent } from '../http/no-content.js';
import { sendPage } from '../http/paging.js';
import { sendJson } from '../http/send-json.js';
import { Exports } from '../people/exports.js';
import { TenantDto, TenantSettingsDto, TenantsQuery } from './tenant.dto.js';

@ApiTags('Tenants')
@ApiToken()
@Admits('admin')
@Controller('tenants')
export class TenantsController {
  constructor(
    private readonly tenants: Tenants,
    private readonly usage: Usage,
    private readonly exports: Exports,
    private readonly erasure: Erasure,
  ) {}

  @Put(':id')
  @ApiOperation({ summary: 'Make or change a tenant', description: 'Only the fields that are given change.' })
  @ApiOkResponse({ type: TenantDto })
  @ApiErrors(422)
  async save(@Param('id') id: string, @Body() settings: TenantSettingsDto): Promise<TenantDto> {
    return (await this.withUsage([await this.tenants.save(id, settings)]))[0]!;
  }

  @Get()
  @Admits(STAFF)
  @ApiOperation({ summary: 'List tenants', description: 'By id.' })
  @ApiOkResponse({ type: [TenantDto] })
  @ApiErrors(422)
  async list(
    @CurrentCaller() caller: Caller,
    @Query() page: TenantsQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<TenantDto[]> {
    return this.withUsage(sendPage(response, await this.tenants.list(caller, page)));
  }

  @Get(':id')
  @Admits(STAFF)
  @ApiOperation({ summary: 'Get a tenant' })
  @ApiOkResponse({ type: TenantDto })
  @ApiErrors(404)
  async get(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<TenantDto> {
    return (await this.withUsage([await this.tenants.get(caller, id)]))[0]!;
  }

  @Get(':id/export')
  @Admits(ADMINS)
  @ApiOperation({ summary: 'Export a tenant', description: 'Its end users, accounts, documents and schedules.' })
  @ApiOkResponse({ description: 'One JSON document.', schema: { type: 'object' } })
  @ApiErrors(404)
  async export(@CurrentCaller() caller: Caller, @Param('id') id: string, @Res() response: Response): Promise<void> {
    const tenant = await this.get(caller, id);
    await sendJson(response, () => ({ tenant, ...this.exports.ofTenant(caller, id) }));
  }

  @Delete(':id')
  @NoContent()
  @ApiOperation({ summary: 'Erase a tenant', description: 'With all that an export has, and its credentials.' })
  @ApiErrors(404, 503)
  async erase(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<void> {
    await this.erasure.eraseTenant((await this.tenants.get(caller, id)).id);
  }

  private async withUsage(tenants: Tenant[]): Promise<TenantDto[]> {
    const rows = await this.usage.ofThisMonth(tenants.map(({ id }) => id));
    const usage = new Map(rows.map((row) => [row.key, row]));
    return tenants.map((tenant) => {
      const { input_tokens = 0, output_tokens = 0, cost_usd } = usage.get(tenant.id) ?? {};
      return { ...tenant, used_tokens: input_tokens + output_tokens, used_usd: cost_usd ?? 0 };
    });
  }
}
