import {
  Body,
  Controller,
  Get,
  HttpCode,
  type MessageEvent,
  Param,
  Post,
  Query,
  RequestMethod,
  Res,
  Sse,
} from '@nestjs/common';
import { ApiNoContentResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { EMPTY, type Observable } from 'rxjs';
import type { Caller } from '#auth';
import { invalidField } from '#core';
import { type ChatAddress, type ChatReply, Chats } from '#sessions';
import { ACCOUNTS, Admits, ApiToken, CurrentCaller } from '../../auth/access.js';
import { TakesBody } from '../../http/bodies.js';
import { ApiErrors } from '../../http/error.dto.js';
import { ApiEventStream, HEARTBEAT, PACED, paced } from '../../http/event-stream.js';
import { NoContent } from '../../http/no-content.js';
import { Foreign } from '../../http/query.guard.js';
import { requestIdOf } from '../../http/request-id.js';
import { sendJson } from '../../http/send-json.js';
import { LimitedBy } from '../../limits/rate-limit.guard.js';
import { FileUrls, type UrlOf } from '../file-urls.js';
import { readClientTools, readContext } from '../read-request.js';
import { UserContents } from '../user-content.js';
import { AiSdkRequestDto, answersIn, hasAnswers, HistoryQuery, messageIn, toolsIn } from './decoder.js';
import { UiChunks } from './encoder.js';
import { uiMessagesOf } from './history.js';
import type { UiMessage } from './ui-message.js';

const EXAMPLE = 'data: {"type":"text-delta","id":"0","delta":"Hello."}\n\ndata: [DONE]\n';

@ApiTags('Front ends')
@ApiToken()
@ApiErrors(404)
@Admits(ACCOUNTS, 'end_user')
@Controller('agents/:name/chat')
export class AiSdkController {
  constructor(
    private readonly chats: Chats,
    private readonly contents: UserContents,
    private readonly fileUrls: FileUrls,
  ) {}

  @Sse('/', { ...PACED, method: RequestMethod.POST })
  @Foreign()
  @HttpCode(200)
  @LimitedBy('RATE_LIMIT_RUNS')
  @TakesBody('history')
  @ApiOperation({ summary: 'Chat as useChat does', description: "The Vercel AI SDK's UI message stream." })
  @ApiEventStream(EXAMPLE)
  @ApiErrors(409, 413, 422)
  async chat(
    @CurrentCaller() caller: Caller,
    @Param('name') agent: string,
    @Body() request: AiSdkRequestDto,
    @Res({ passthrough: true }) response: Response,
  ): Promise<Observable<MessageEvent>> {
    const address = { caller, agent, id: request.id };
    const reply = hasAnswers(request)
      ? await this.chats.answer(address, answersIn(request))
      : await this.send(address, request, response);
    if (!reply)
      throw invalidField('messages', 'The last message has no result or decision that this chat has asked for.');
    return streamOf(reply, this.fileUrls.for(caller, response), response);
  }

  @Sse(':id/stream', PACED)
  @Foreign()
  @ApiOperation({ summary: 'Resume a chat', description: 'The reply that is under way, from its start.' })
  @ApiEventStream(EXAMPLE)
  @ApiNoContentResponse({ description: 'The chat is idle.' })
  async resume(
    @CurrentCaller() caller: Caller,
    @Param('name') agent: string,
    @Param('id') id: string,
    @Res({ passthrough: true }) response: Response,
  ): Promise<Observable<MessageEvent>> {
    const reply = await this.chats.resume({ caller, agent, id });
    if (reply) return streamOf(reply, this.fileUrls.for(caller, response), response);
    response.status(204);
    return EMPTY;
  }

  @Get(':id/messages')
  @ApiOperation({ summary: "Get a chat's history", description: 'As `UIMessage`s. It serves an AG-UI thread too.' })
  @ApiOkResponse({ schema: { type: 'array', items: { type: 'object' } } })
  async messages(
    @CurrentCaller() caller: Caller,
    @Param('name') agent: string,
    @Param('id') id: string,
    @Query() { from_turn }: HistoryQuery,
    @Res() response: Response,
  ): Promise<void> {
    const session = await this.chats.find({ caller, agent, id });
    const urlOf = this.fileUrls.for(caller, response);
    const { chats } = this;
    await sendJson(response, async function* (signal): AsyncGenerator<UiMessage> {
      for await (const turn of chats.history(caller, session, signal, { fromTurn: from_turn }))
        yield* await uiMessagesOf(turn, urlOf);
    });
  }

  @Post(':id/stop')
  @NoContent()
  @ApiOperation({ summary: 'Stop a chat', description: 'Cancels its runs. It serves an AG-UI thread too.' })
  stop(@CurrentCaller() caller: Caller, @Param('name') agent: string, @Param('id') id: string): Promise<void> {
    return this.chats.stop({ caller, agent, id });
  }

  private async send(address: ChatAddress, request: AiSdkRequestDto, response: Response): Promise<ChatReply> {
    const client_tools = (await this.chats.takesClientTools(address)) ? readClientTools(toolsIn(request)) : undefined;
    const { pieces, ...message } = messageIn(request);
    const { text, attachments } = await this.contents.read(address.caller, pieces);
    return this.chats.send(address, {
      ...message,
      text,
      options: { attachments, client_tools, context: readContext(request.context) },
      requestId: requestIdOf(response),
    });
  }
}

function streamOf(reply: ChatReply, urlOf: UrlOf, response: Response): Observable<MessageEvent> {
  response.setHeader('x-vercel-ai-ui-message-stream', 'v1');
  return paced(response, async function* (signal): AsyncGenerator<MessageEvent> {
    const chunks = new UiChunks(reply.run, urlOf);
    yield { data: JSON.stringify(chunks.start(reply.joinedAs)) };
    for await (const event of reply.follow(signal)) {
      if (event.kind === 'quiet') yield HEARTBEAT;
      else yield* chunks.of(event).map((chunk) => ({ data: JSON.stringify(chunk) }));
      if (event.kind === 'voided') break;
    }
    yield { data: '[DONE]' };
  });
}
