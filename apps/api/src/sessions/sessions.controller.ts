import { Body, Controller, Delete, Get, Param, Patch, Post, Query, Res } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { type Caller, Tokens } from '#auth';
import { Conversation, Sessions } from '#sessions';
import { Admits, EVERY_CALLER, ApiToken, CurrentCaller } from '../auth/access.js';
import { TokenDto } from '../auth/auth.dto.js';
import { ApiErrors } from '../http/error.dto.js';
import { NoContent } from '../http/no-content.js';
import { PageQuery, sendPage, WholeListQuery } from '../http/paging.js';
import { MessageLists } from './message-lists.js';
import {
  MessageDto,
  RecentRunDto,
  SessionDetailDto,
  SessionDto,
  SessionSettingsDto,
  toSessionDto,
} from './session.dto.js';

const RECENT_RUNS = 20;

@ApiTags('Sessions')
@ApiToken()
@Controller('sessions')
export class SessionsController {
  constructor(
    private readonly tokens: Tokens,
    private readonly sessions: Sessions,
    private readonly conversation: Conversation,
    private readonly messageLists: MessageLists,
  ) {}

  @Post()
  @ApiOperation({ summary: 'Make a session' })
  @ApiCreatedResponse({ type: SessionDto })
  @ApiErrors(422)
  async create(@CurrentCaller() caller: Caller, @Body() settings: SessionSettingsDto): Promise<SessionDto> {
    return toSessionDto(await this.sessions.create(caller, settings));
  }

  @Get()
  @ApiOperation({ summary: 'List sessions', description: 'Newest first.' })
  @ApiOkResponse({ type: [SessionDto] })
  async list(
    @CurrentCaller() { userId }: Caller,
    @Query() page: PageQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<SessionDto[]> {
    return sendPage(response, await this.sessions.list(userId, page)).map(toSessionDto);
  }

  @Get(':id')
  @Admits(EVERY_CALLER)
  @ApiOperation({ summary: 'Get a session' })
  @ApiOkResponse({ type: SessionDetailDto })
  @ApiErrors(404)
  async get(@CurrentCaller() caller: Caller, @Param('id') sessionId: string): Promise<SessionDetailDto> {
    const session = await this.sessions.get(caller, sessionId);
    const { items } = await this.conversation.runs(session, { limit: RECENT_RUNS }, 0);
    return { ...toSessionDto(session), runs: items };
  }

  @Patch(':id')
  @ApiOperation({
    summary: 'Change a session',
    description: 'Only the fields that are given change, from the next run on.',
  })
  @ApiOkResponse({ type: SessionDto })
  @ApiErrors(404, 422)
  async update(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Body() changes: SessionSettingsDto,
  ): Promise<SessionDto> {
    return toSessionDto(await this.sessions.update(caller, id, changes));
  }

  @Delete(':id')
  @NoContent()
  @ApiOperation({ summary: 'Delete a session', description: 'Stops its runs, and deletes them with their steps.' })
  @ApiErrors(404)
  delete(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<void> {
    return this.sessions.delete(caller, id);
  }

  @Post(':id/token')
  @ApiOperation({
    summary: 'Make a session token',
    description: 'For a browser. It reads this session, submits to it, and reads, streams and cancels its runs.',
  })
  @ApiCreatedResponse({ type: TokenDto })
  @ApiErrors(404)
  async issueToken(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<TokenDto> {
    return this.tokens.issueForSession(caller, await this.sessions.get(caller, id));
  }

  @Get(':id/runs')
  @Admits(EVERY_CALLER)
  @ApiOperation({
    summary: "List a session's runs",
    description: 'Newest first, since its messages were last cleared.',
  })
  @ApiOkResponse({ type: [RecentRunDto] })
  @ApiErrors(404)
  async runs(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Query() page: PageQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<RecentRunDto[]> {
    return sendPage(response, await this.conversation.runs(await this.sessions.get(caller, id), page));
  }

  @Get(':id/messages')
  @Admits(EVERY_CALLER)
  @ApiOperation({ summary: 'List messages', description: 'What user and agent said, oldest first.' })
  @ApiOkResponse({ type: [MessageDto] })
  @ApiErrors(404)
  async messages(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Query() page: WholeListQuery,
    @Res() response: Response,
  ): Promise<void> {
    await this.messageLists.send(response, await this.sessions.get(caller, id), page);
  }

  @Delete(':id/messages')
  @NoContent()
  @ApiOperation({
    summary: 'Clear messages',
    description:
      "Empties the list and the model's context, and cancels unfinished runs. The runs and their steps stay.",
  })
  @ApiErrors(404)
  async clear(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<void> {
    await this.conversation.clear(await this.sessions.get(caller, id));
  }
}
