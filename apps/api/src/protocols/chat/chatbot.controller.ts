import {
  Body,
  Controller,
  Delete,
  Get,
  HttpCode,
  type MessageEvent,
  Post,
  Query,
  RequestMethod,
  Res,
  Sse,
} from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import type { Observable } from 'rxjs';
import type { Caller } from '#auth';
import { Conversation, lastPositionIn, Sessions } from '#sessions';
import { Admits, SESSION_TOKENS, ApiToken, CurrentCaller } from '../../auth/access.js';
import { ApiErrors } from '../../http/error.dto.js';
import { ApiEventStream, PACED, paced } from '../../http/event-stream.js';
import { ApiIdempotencyKey } from '../../http/idempotency-key.js';
import { WholeListQuery } from '../../http/paging.js';
import { Foreign } from '../../http/query.guard.js';
import { sendJson } from '../../http/send-json.js';
import { LimitedBy } from '../../limits/rate-limit.guard.js';
import { MessageLists } from '../../sessions/message-lists.js';
import { ChatMessagesDto, ChatRequestDto, DoneDto } from './chat.dto.js';
import { lastUserMessage, type SentMessage } from './decoder.js';
import { type PendingReply, TextReplies } from '../text-replies.js';
import { toMessages } from './encoder.js';

type SessionCaller = Caller & { sessionId: string };

@ApiTags('Chat API')
@ApiToken()
@ApiErrors(404)
@Admits(SESSION_TOKENS)
@Foreign()
@Controller('api/v1/chatbot')
export class ChatbotController {
  constructor(
    private readonly sessions: Sessions,
    private readonly conversation: Conversation,
    private readonly replies: TextReplies,
    private readonly messageLists: MessageLists,
  ) {}

  @Post('chat')
  @HttpCode(200)
  @LimitedBy('RATE_LIMIT_RUNS')
  @ApiOperation({
    summary: 'Send a message and wait',
    description: "Gives the conversation, with the agent's reply or question last.",
  })
  @ApiOkResponse({ type: ChatMessagesDto })
  @ApiIdempotencyKey()
  @ApiErrors(409, 422, 502)
  async chat(
    @CurrentCaller() caller: SessionCaller,
    @Body() request: ChatRequestDto,
    @Res() response: Response,
  ): Promise<void> {
    const run = await this.submit(caller, request.messages, response);
    const { isTruncated, citations } = await this.replies.whole(run, response);
    const session = await this.sessions.get(caller, caller.sessionId);
    await sendJson(response, (signal) => ({
      messages: this.messageLists.all(caller, session, { through: lastPositionIn(run.turn) }, signal),
      truncated: isTruncated || undefined,
      citations,
    }));
  }

  @Sse('chat/stream', { ...PACED, method: RequestMethod.POST })
  @HttpCode(200)
  @LimitedBy('RATE_LIMIT_RUNS')
  @ApiOperation({
    summary: 'Send a message and stream the reply',
    description: 'The last event has `done`, and an `error` if there is no whole reply.',
  })
  @ApiEventStream('data: {"content":"391","done":false}\n\ndata: {"content":"","done":true}\n')
  @ApiIdempotencyKey()
  @ApiErrors(409, 422)
  async stream(
    @CurrentCaller() caller: SessionCaller,
    @Body() request: ChatRequestDto,
    @Res({ passthrough: true }) response: Response,
  ): Promise<Observable<MessageEvent>> {
    const run = await this.submit(caller, request.messages, response);
    return paced(response, (signal) => toMessages(run.follow(signal), response));
  }

  @Get('messages')
  @ApiOperation({ summary: 'List messages' })
  @ApiOkResponse({ type: ChatMessagesDto })
  async messages(
    @CurrentCaller() caller: SessionCaller,
    @Query() page: WholeListQuery,
    @Res() response: Response,
  ): Promise<void> {
    const session = await this.sessions.get(caller, caller.sessionId);
    await sendJson(response, (signal) => ({
      messages: this.messageLists.page(response, caller, session, page, signal),
    }));
  }

  @Delete('messages')
  @Admits('plain_session')
  @ApiOperation({ summary: 'Clear messages' })
  @ApiOkResponse({ type: DoneDto })
  async clear(@CurrentCaller() caller: SessionCaller): Promise<DoneDto> {
    await this.conversation.clear(await this.sessions.get(caller, caller.sessionId));
    return { message: 'Deleted.' };
  }

  private submit(caller: SessionCaller, messages: SentMessage[], response: Response): Promise<PendingReply> {
    const question = { to: { sessionId: caller.sessionId }, message: lastUserMessage(messages), options: {}, messages };
    return this.replies.submit(caller, question, response);
  }
}
