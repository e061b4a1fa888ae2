import { Body, Controller, Delete, Get, HttpCode, Param, Patch, Post, Query, Req, Res } from '@nestjs/common';
import { ApiConsumes, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Request, Response } from 'express';
import { Accounts, asOwner, type Caller, roleOf, Tokens } from '#auth';
import { Config } from '#config';
import { invalidField } from '#core';
import { isLocalRequest } from '#platform';
import { type Session, Sessions } from '#sessions';
import { BUILT_IN_TOOLS, ToolRegistry } from '#tools';
import { ACCOUNTS, Admits, SESSION_TOKENS, ApiToken, CurrentCaller, Public } from '../../auth/access.js';
import { RegisterDto, TokenDto } from '../../auth/auth.dto.js';
import { TakesBody } from '../../http/bodies.js';
import { ApiErrors } from '../../http/error.dto.js';
import { PageQuery, sendPage } from '../../http/paging.js';
import { Foreign } from '../../http/query.guard.js';
import { LimitedBy } from '../../limits/rate-limit.guard.js';
import { ChatAccountDto, ChatLoginForm, ChatSessionDto, DoneDto, NameForm } from './chat.dto.js';

@ApiTags('Chat API')
@Foreign()
@Controller('api/v1/auth')
export class ChatAuthController {
  constructor(
    private readonly accounts: Accounts,
    private readonly tokens: Tokens,
    private readonly sessions: Sessions,
    private readonly tools: ToolRegistry,
    private readonly config: Config,
  ) {}

  @Post('register')
  @HttpCode(200)
  @Public()
  @LimitedBy('RATE_LIMIT_AUTH')
  @ApiOperation({ summary: 'Make an account' })
  @ApiOkResponse({ type: ChatAccountDto })
  @ApiErrors(403, 409, 422, 429)
  async register(@Body() fields: RegisterDto, @Req() request: Request): Promise<ChatAccountDto> {
    const account = await this.accounts.signUp(fields, isLocalRequest(request, this.config));
    return { ...account, token: this.tokens.issue(asOwner(account.id)) };
  }

  @Post('login')
  @HttpCode(200)
  @Public()
  @LimitedBy('RATE_LIMIT_AUTH')
  @ApiOperation({ summary: 'Log in' })
  @TakesBody('form')
  @ApiConsumes('application/x-www-form-urlencoded')
  @ApiOkResponse({ type: TokenDto })
  @ApiErrors(401, 422, 429)
  async logIn(@Body() { username, email = username, password }: ChatLoginForm): Promise<TokenDto> {
    if (email === undefined) throw invalidField('email', 'email is missing.');
    return this.tokens.issue(await this.accounts.logIn(email, password));
  }

  @Post('session')
  @HttpCode(200)
  @ApiToken()
  @ApiOperation({ summary: 'Make a session with the built-in tools' })
  @ApiOkResponse({ type: ChatSessionDto })
  async createSession(@CurrentCaller() caller: Caller): Promise<ChatSessionDto> {
    const tools_enabled = BUILT_IN_TOOLS.filter((name) => this.tools.isOpenTo(roleOf(caller), this.tools.find(name)!));
    return this.withToken(caller, await this.sessions.create(caller, { tools_enabled }));
  }

  @Get('sessions')
  @ApiToken()
  @ApiOperation({ summary: 'List sessions, each with a token' })
  @ApiOkResponse({ type: [ChatSessionDto] })
  async listSessions(
    @CurrentCaller() caller: Caller,
    @Query() page: PageQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<ChatSessionDto[]> {
    return sendPage(response, await this.sessions.list(caller, page)).map((session) => this.withToken(caller, session));
  }

  @Patch('session/:id/name')
  @Admits(ACCOUNTS, SESSION_TOKENS)
  @ApiToken()
  @ApiOperation({ summary: 'Rename a session' })
  @TakesBody('form')
  @ApiConsumes('application/x-www-form-urlencoded')
  @ApiOkResponse({ type: ChatSessionDto })
  @ApiErrors(404, 422)
  async rename(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Body() { name }: NameForm,
  ): Promise<ChatSessionDto> {
    return this.withToken(caller, await this.sessions.update(caller, id, { name }), caller.expiresAt);
  }

  @Delete('session/:id')
  @Admits(ACCOUNTS, SESSION_TOKENS)
  @ApiToken()
  @ApiOperation({ summary: 'Delete a session' })
  @ApiOkResponse({ type: DoneDto })
  @ApiErrors(404)
  async deleteSession(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<DoneDto> {
    await this.sessions.delete(caller, id);
    return { message: 'Deleted.' };
  }

  private withToken(caller: Caller, session: Session, expiresAt?: number): ChatSessionDto {
    const token = this.tokens.issueForSession(caller, session, expiresAt);
    return { session_id: session.id, name: session.name ?? '', token };
  }
}
