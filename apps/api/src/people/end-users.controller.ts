import { Body, Controller, Delete, Get, Param, Post, Query, Res } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { type Caller, EndUsers, tenantFor } from '#auth';
import { Erasure } from '#sessions';
import { ADMINS, Admits, ApiToken, CurrentCaller, STAFF } from '../auth/access.js';
import { TokenDto } from '../auth/auth.dto.js';
import { ApiErrors } from '../http/error.dto.js';
import { NoContent } from '../http/no-content.js';
import { sendPage } from '../http/paging.js';
import { sendJson } from '../http/send-json.js';
import { TenantQuery } from '../tenants/tenant-field.js';
import { EndUserTokens } from './end-user-tokens.js';
import { EndUserDto, EndUsersQuery, EndUserTokenRequestDto } from './end-user.dto.js';
import { Exports } from './exports.js';

@ApiTags('People')
@ApiToken()
@Admits(ADMINS)
@Controller('end-users')
export class EndUsersController {
  constructor(
    private readonly endUsers: EndUsers,
    private readonly tokens: EndUserTokens,
    private readonly exports: Exports,
    private readonly erasure: Erasure,
  ) {}

  @Post(':id/token')
  @ApiOperation({
    summary: "Make an end user's token",
    description: 'It makes or updates the end user. The id is your own.',
  })
  @ApiCreatedResponse({ type: TokenDto })
  issueToken(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Query() { tenant }: TenantQuery,
    @Body() body: EndUserTokenRequestDto,
  ): Promise<TokenDto> {
    return this.tokens.issue(caller, id, { ...body, tenant: body.tenant ?? tenant });
  }

  @Get()
  @Admits(STAFF)
  @ApiOperation({ summary: 'List end users', description: 'Newest first.' })
  @ApiOkResponse({ type: [EndUserDto] })
  @ApiErrors(422)
  async list(
    @CurrentCaller() caller: Caller,
    @Query() { q, tenant, ...page }: EndUsersQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<EndUserDto[]> {
    return sendPage(response, await this.endUsers.list(caller, page, { text: q, tenant }));
  }

  @Get(':id')
  @Admits(STAFF)
  @ApiOperation({ summary: 'Get an end user' })
  @ApiOkResponse({ type: EndUserDto })
  @ApiErrors(404)
  async get(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Query() { tenant }: TenantQuery,
  ): Promise<EndUserDto> {
    return (await this.endUsers.find({ id, tenant: tenantFor(caller, tenant) })).endUser;
  }

  @Get(':id/export')
  @ApiOperation({
    summary: 'Export an end user',
    description: 'Their details, usage, memories, schedules, and sessions with every run and step.',
  })
  @ApiOkResponse({ description: 'One JSON document.', schema: { type: 'object' } })
  @ApiErrors(404)
  async export(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Query() { tenant }: TenantQuery,
    @Res() response: Response,
  ): Promise<void> {
    const document = await this.exports.ofEndUser(caller, { id, tenant: tenantFor(caller, tenant) });
    await sendJson(response, () => document);
  }

  @Delete(':id')
  @NoContent()
  @ApiOperation({
    summary: 'Erase an end user',
    description: "Stops their runs, ends this server's tokens for them, and deletes their text.",
  })
  @ApiErrors(404, 503)
  erase(@CurrentCaller() caller: Caller, @Param('id') id: string, @Query() { tenant }: TenantQuery): Promise<void> {
    return this.erasure.eraseEndUser({ id, tenant: tenantFor(caller, tenant) });
  }
}
