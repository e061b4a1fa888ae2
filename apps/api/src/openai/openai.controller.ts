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
import { ApiExcludeEndpoint, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { RequestHandler, Response } from 'express';
import type { Observable } from 'rxjs';
import type { Caller } from '#auth';
import { type Session, Sessions } from '#sessions';
import { ApiToken, CurrentCaller } from '../auth/access.js';
import { lastUserMessage } from '../chat/last-user-message.js';
import { Replies } from '../chat/replies.js';
import { ApiErrors } from '../http/error.dto.js';
import { PACED, paced } from '../http/event-stream.js';
import { PageQuery, sendPage } from '../http/paging.js';
import { LimitedBy } from '../limits/rate-limit.guard.js';
import { toChunks, toCompletion, toSeconds } from './completions.js';
import { CompletionDto, CompletionRequestDto, ModelDto, ModelListDto } from './openai.dto.js';

/** A route is `@Sse` or it is not, and here the body decides. So a request that asks for a stream is given its own. */
export const routeStreamedCompletions: RequestHandler = (request, _, next) => {
  const isStreamed = (request.body as { stream?: unknown } | undefined)?.stream === true;
  if (isStreamed && /^\/v1\/chat\/completions\/?$/.test(request.path)) request.url = '/v1/chat/completions/stream';
  next();
};

const toModel = ({ id, name, created_at }: Session): ModelDto => ({
  id,
  object: 'model',
  created: toSeconds(created_at),
  owned_by: 'agentcore',
  name: name ?? id,
});

@ApiTags('OpenAI-compatible API')
@ApiToken()
@Controller('v1')
export class OpenAiController {
  constructor(
    private readonly sessions: Sessions,
    private readonly replies: Replies,
  ) {}

  @Get('models')
  @ApiOperation({ summary: 'List sessions as models', description: 'Newest first.' })
  @ApiOkResponse({ type: ModelListDto })
  async models(
    @CurrentCaller() caller: Caller,
    @Query() page: PageQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<ModelListDto> {
    return { object: 'list', data: sendPage(response, await this.sessions.list(caller, page)).map(toModel) };
  }

  @Get('models/:id')
  @ApiOperation({ summary: 'Get a session as a model' })
  @ApiOkResponse({ type: ModelDto })
  @ApiErrors(404)
  async model(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<ModelDto> {
    return toModel(await this.sessions.get(caller, id));
  }

  @Post('chat/completions')
  @HttpCode(200)
  @LimitedBy('RATE_LIMIT_RUNS')
  @ApiOperation({
    summary: 'Run a message in a session',
    description: "In OpenAI's format. With `stream` the answer is its chunks, as server-sent events.",
  })
  @ApiOkResponse({ type: CompletionDto })
  @ApiErrors(404, 409, 422, 502)
  async complete(
    @CurrentCaller() caller: Caller,
    @Body() { model, messages }: CompletionRequestDto,
    @Res({ passthrough: true }) response: Response,
  ): Promise<CompletionDto> {
    const run = await this.replies.submit(caller, model, lastUserMessage(messages), response);
    // OpenAI's clients repeat a 409 or a 5xx by themselves, which would be a second run.
    response.setHeader('X-Should-Retry', 'false');
    return toCompletion(run, await this.replies.whole(run, response));
  }

  @Sse('chat/completions/stream', { ...PACED, method: RequestMethod.POST })
  @HttpCode(200)
  @LimitedBy('RATE_LIMIT_RUNS')
  @ApiExcludeEndpoint()
  async stream(
    @CurrentCaller() caller: Caller,
    @Body() { model, messages }: CompletionRequestDto,
    @Res({ passthrough: true }) response: Response,
  ): Promise<Observable<MessageEvent>> {
    const run = await this.replies.submit(caller, model, lastUserMessage(messages), response);
    return paced(response, (signal) => toChunks(run, run.follow(signal), response));
  }
}
