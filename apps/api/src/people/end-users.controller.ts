import { Body, Controller, Delete, Get, Param, Post, Query, Res } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { EndUsers } from '#auth';
import { Schedules } from '#automation';
import { Erasure, Exporter } from '#sessions';
import { Admits, ApiToken, STAFF } from '../auth/access.js';
import { TokenDto } from '../auth/auth.dto.js';
import { ApiErrors } from '../http/error.dto.js';
import { NoContent } from '../http/no-content.js';
import { sendPage } from '../http/paging.js';
import { sendJson } from '../http/send-json.js';
import { EndUserTokens } from './end-user-tokens.js';
import { EndUserDto, EndUsersQuery, EndUserTokenRequestDto } from './end-user.dto.js';

@ApiTags('People')
@ApiToken()
@Admits('admin')
@Controller('end-users')
export class EndUsersController {
  constructor(
    private readonly endUsers: EndUsers,
    private readonly tokens: EndUserTokens,
    private readonly exporter: Exporter,
    private readonly erasure: Erasure,
    private readonly schedules: Schedules,
  ) {}

  @Post(':id/token')
  @ApiOperation({
    summary: "Make an end user's token",
    description: 'It makes or updates the end user. The id is your own.',
  })
  @ApiCreatedResponse({ type: TokenDto })
  issueToken(@Param('id') id: string, @Body() body: EndUserTokenRequestDto): Promise<TokenDto> {
    return this.tokens.issue(id, body);
  }

  @Get()
  @Admits(STAFF)
  @ApiOperation({ summary: 'List end users', description: 'Newest first.' })
  @ApiOkResponse({ type: [EndUserDto] })
  @ApiErrors(422)
  async list(
    @Query() { q, ...page }: EndUsersQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<EndUserDto[]> {
    return sendPage(response, await this.endUsers.list(page, q));
  }

  @Get(':id')
  @Admits(STAFF)
  @ApiOperation({ summary: 'Get an end user' })
  @ApiOkResponse({ type: EndUserDto })
  @ApiErrors(404)
  async get(@Param('id') id: string): Promise<EndUserDto> {
    return (await this.endUsers.find(id)).endUser;
  }

  @Get(':id/export')
  @ApiOperation({
    summary: 'Export an end user',
    description: 'Their details, usage, memories, schedules, and sessions with every run and step.',
  })
  @ApiOkResponse({ description: 'One JSON document.', schema: { type: 'object' } })
  @ApiErrors(404)
  async export(@Param('id') id: string, @Res() response: Response): Promise<void> {
    const document = await this.exporter.exportEndUser(id);
    const schedules = await this.schedules.ofEndUser(id);
    await sendJson(response, () => ({ ...document, schedules }));
  }

  @Delete(':id')
  @NoContent()
  @ApiOperation({
    summary: 'Erase an end user',
    description: "Stops their runs, ends this server's tokens for them, and deletes their text.",
  })
  @ApiErrors(404, 503)
  erase(@Param('id') id: string): Promise<void> {
    return this.erasure.eraseEndUser(id);
  }
}
