import { Body, Controller, Delete, Get, Param, Patch, Post, Query, Req, Res } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Request, Response } from 'express';
import { type Caller, mayReach, Tokens } from '#auth';
import { chatKeyOf, Conversation, Sessions } from '#sessions';
import { ACCOUNTS, Admits, ApiToken, CurrentCaller, CUSTOMERS, EVERY_CALLER } from '../auth/access.js';
import { TokenDto } from '../auth/auth.dto.js';
import { ApiErrors } from '../http/error.dto.js';
import { ApiIdempotencyKey, idempotencyKeyOf } from '../http/idempotency-key.js';
import { NoContent } from '../http/no-content.js';
import { sendPage, WholeListQuery } from '../http/paging.js';
import { sendJson } from '../http/send-json.js';
import { MessageLists } from './message-lists.js';
import {
  MessageDto,
  NewSessionDto,
  RecentRunDto,
  SessionDetailDto,
  SessionDto,
  SessionRunsQuery,
  SessionSettingsDto,
  SessionsQuery,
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
  @Admits(ACCOUNTS, 'end_user')
  @ApiOperation({ summary: 'Make a session', description: "An end user's needs a public `agent`." })
  @ApiCreatedResponse({ type: SessionDto })
  @ApiIdempotencyKey()
  @ApiErrors(403, 404, 422)
  async create(
    @CurrentCaller() caller: Caller,
    @Body() { chat_id, ...fields }: NewSessionDto,
    @Req() request: Request,
  ): Promise<SessionDto> {
    const given = idempotencyKeyOf(request);
    const key = chat_id ? chatKeyOf(chat_id, 'chat_id') : given && `new ${given}`;
    return this.sessions.show(
      caller,
      await (key ? this.sessions.open(caller, key, fields) : this.sessions.create(caller, fields)),
    );
  }

  @Get()
  @Admits(ACCOUNTS, 'end_user')
  @ApiOperation({ summary: 'List sessions', description: 'Newest first.' })
  @ApiOkResponse({ type: [SessionDto] })
  async list(
    @CurrentCaller() caller: Caller,
    @Query() { limit, cursor, ...filter }: SessionsQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<SessionDto[]> {
    const sessions = sendPage(response, await this.sessions.list(caller, { limit, cursor }, filter));
    return sessions.map((session) => this.sessions.show(caller, session));
  }

  @Get(':id')
  @Admits(EVERY_CALLER)
  @ApiOperation({ summary: 'Get a session' })
  @ApiOkResponse({ type: SessionDetailDto })
  @ApiErrors(404)
  async get(@CurrentCaller() caller: Caller, @Param('id') sessionId: string): Promise<SessionDetailDto> {
    const session = await this.sessions.get(caller, sessionId, 'oversee');
    const { items } = await this.conversation.runs(caller, session, { limit: RECENT_RUNS }, { afterTurn: 0 });
    const mayUse = mayReach(caller, { ...session, session_id: session.id }, 'use');
    const [named] = await this.sessions.withAssignees(caller, [session]);
    return { ...this.sessions.show(caller, named!), runs: items, ...(!mayUse && { read_only: true }) };
  }

  @Patch(':id')
  @Admits(ACCOUNTS, CUSTOMERS)
  @ApiOperation({
    summary: 'Change a session',
    description: 'Only the fields that are given change, from the next run on. With an agent, only `name` can.',
  })
  @ApiOkResponse({ type: SessionDto })
  @ApiErrors(404, 422)
  async update(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Body() changes: SessionSettingsDto,
  ): Promise<SessionDto> {
    return this.sessions.show(caller, await this.sessions.update(caller, id, changes));
  }

  @Delete(':id')
  @Admits(ACCOUNTS, CUSTOMERS)
  @NoContent()
  @ApiOperation({
    summary: 'Delete a session',
    description: 'Stops its runs, and deletes them with their steps. For an end user it only stops and hides them.',
  })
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
    @Query() { include, ...page }: SessionRunsQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<RecentRunDto[]> {
    return sendPage(
      response,
      await this.conversation.runs(caller, await this.sessions.get(caller, id, 'oversee'), page, {
        withStaff: include === 'staff',
      }),
    );
  }

  @Get(':id/messages')
  @Admits(EVERY_CALLER)
  @ApiOperation({ summary: 'List messages', description: 'What user, agent and staff said, oldest first.' })
  @ApiOkResponse({ type: [MessageDto] })
  @ApiErrors(404)
  async messages(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Query() page: WholeListQuery,
    @Res() response: Response,
  ): Promise<void> {
    const session = await this.sessions.get(caller, id, 'oversee');
    await sendJson(response, (signal) => this.messageLists.page(response, caller, session, page, signal));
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
