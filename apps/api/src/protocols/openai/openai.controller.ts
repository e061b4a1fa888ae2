import {
  Body,
  Controller,
  Get,
  HttpCode,
  type MessageEvent,
  Next,
  Param,
  Post,
  Query,
  RequestMethod,
  Res,
  Sse,
} from '@nestjs/common';
import { ApiExcludeEndpoint, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { isUUID } from 'class-validator';
import type { NextFunction, Response } from 'express';
import type { Observable } from 'rxjs';
import { type Caller, isCustomer } from '#auth';
import type { AgentDefinition } from '#config';
import { notFound, Refusal } from '#core';
import { Agents, type Session, Sessions } from '#sessions';
import { ACCOUNTS, Admits, ApiToken, CurrentCaller } from '../../auth/access.js';
import { type PendingReply, TextReplies } from '../text-replies.js';
import { TakesBody } from '../../http/bodies.js';
import { ApiErrors } from '../../http/error.dto.js';
import { PACED, paced } from '../../http/event-stream.js';
import { ApiIdempotencyKey } from '../../http/idempotency-key.js';
import { PageQuery, sendPage } from '../../http/paging.js';
import { Foreign } from '../../http/query.guard.js';
import { LimitedBy } from '../../limits/rate-limit.guard.js';
import { toChunks, toCompletion, toSeconds } from './encoder.js';
import { CompletionDto, CompletionRequestDto, ModelDto, ModelListDto } from './openai.dto.js';
import { OpenAiDecoder } from './decoder.js';

const USE_CHAT =
  'This server speaks Chat Completions, and not the Responses API. With the AI SDK, write openai.chat(model) in place of openai(model).';

const toModel = (id: string, name: string | null, createdAt: Date): ModelDto => ({
  id,
  object: 'model',
  created: toSeconds(createdAt),
  owned_by: 'agentcore',
  name: name ?? id,
});

// An agent comes with the config, which is read at the start.
const agentAsModel = ({ name }: AgentDefinition): ModelDto => toModel(name, name, new Date(performance.timeOrigin));
const sessionAsModel = ({ id, name, created_at }: Session): ModelDto => toModel(id, name, created_at);

@ApiTags('OpenAI-compatible API')
@ApiToken()
@Admits(ACCOUNTS, 'end_user')
@Foreign()
@Controller('v1')
export class OpenAiController {
  constructor(
    private readonly agents: Agents,
    private readonly sessions: Sessions,
    private readonly decoder: OpenAiDecoder,
    private readonly replies: TextReplies,
  ) {}

  @Get('models')
  @ApiOperation({ summary: 'List models', description: "The agents, and then an account's sessions, newest first." })
  @ApiOkResponse({ type: ModelListDto })
  async models(
    @CurrentCaller() caller: Caller,
    @Query() page: PageQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<ModelListDto> {
    const agents = page.cursor === undefined ? this.agents.list(caller) : [];
    const sessions = isCustomer(caller) ? [] : sendPage(response, await this.sessions.list(caller, page));
    return { object: 'list', data: [...agents.map(agentAsModel), ...sessions.map(sessionAsModel)] };
  }

  @Get('models/:id')
  @ApiOperation({ summary: 'Get a model' })
  @ApiOkResponse({ type: ModelDto })
  @ApiErrors(404)
  async model(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<ModelDto> {
    const agent = this.findAgent(caller, id);
    return agent ? agentAsModel(agent) : sessionAsModel(await this.sessions.get(caller, id));
  }

  @Post('chat/completions')
  @TakesBody('history')
  @HttpCode(200)
  @LimitedBy('RATE_LIMIT_RUNS')
  @ApiOperation({
    summary: 'Ask an agent, or run a message in a session',
    description: "In OpenAI's format. With `stream` the answer is its chunks, as server-sent events.",
  })
  @ApiOkResponse({ type: CompletionDto })
  @ApiIdempotencyKey()
  @ApiErrors(404, 409, 413, 422, 502)
  async complete(
    @CurrentCaller() caller: Caller,
    @Body() request: CompletionRequestDto,
    @Res() response: Response,
    @Next() next: NextFunction,
  ): Promise<void> {
    const { model, stream } = request;
    // A route is `@Sse` or it is not, and here the body decides. So a request for a stream goes on to its own.
    if (stream) {
      response.req.url = '/v1/chat/completions/stream';
      return next();
    }
    const run = await this.submit(caller, request, response);
    // OpenAI's clients repeat a 409 or a 5xx by themselves, which only joins this run again.
    response.setHeader('X-Should-Retry', 'false');
    response.json(toCompletion(run, model, await this.replies.whole(run, response)));
  }

  @Sse('chat/completions/stream', { ...PACED, method: RequestMethod.POST })
  @HttpCode(200)
  @LimitedBy('RATE_LIMIT_RUNS')
  @TakesBody('history')
  @ApiExcludeEndpoint()
  async stream(
    @CurrentCaller() caller: Caller,
    @Body() request: CompletionRequestDto,
    @Res({ passthrough: true }) response: Response,
  ): Promise<Observable<MessageEvent>> {
    const { model } = request;
    const run = await this.submit(caller, request, response);
    return paced(response, (signal) => toChunks(run, model, run.follow(signal), response));
  }

  @Post('responses')
  @Admits('anybody')
  @ApiExcludeEndpoint()
  responses(): never {
    throw new Refusal('not_found', 'use_chat_completions', USE_CHAT);
  }

  private async submit(caller: Caller, request: CompletionRequestDto, response: Response): Promise<PendingReply> {
    const isAgent = this.findAgent(caller, request.model) !== undefined;
    if (!isAgent && !isUUID(request.model, 'loose')) throw notFound('agent or session');
    return this.replies.submit(caller, await this.decoder.read(caller, request, isAgent), response);
  }

  private findAgent(caller: Caller, model: string): AgentDefinition | undefined {
    return this.agents.list(caller).find(({ name }) => name === model);
  }
}
