import { Body, Controller, HttpCode, type MessageEvent, Param, RequestMethod, Res, Sse } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import type { Observable } from 'rxjs';
import type { Caller } from '#auth';
import { type ChatAddress, type ChatReply, Chats } from '#sessions';
import { ACCOUNTS, Admits, ApiToken, CurrentCaller } from '../../auth/access.js';
import { TakesBody } from '../../http/bodies.js';
import { ApiErrors } from '../../http/error.dto.js';
import { ApiEventStream, HEARTBEAT, PACED, paced } from '../../http/event-stream.js';
import { Foreign } from '../../http/query.guard.js';
import { requestIdOf } from '../../http/request-id.js';
import { LimitedBy } from '../../limits/rate-limit.guard.js';
import { FileUrls, type UrlOf } from '../file-urls.js';
import { readClientTools, readContext } from '../read-request.js';
import { UserContents } from '../user-content.js';
import { AgUiRequestDto, answersIn, contextIn, messageIn } from './decoder.js';
import { type AgUiEvent, AgUiEvents, type AgUiMessage } from './encoder.js';
import { agUiMessagesOf } from './history.js';

/** What a request is answered with. */
interface Served {
  address: ChatAddress;
  ids: { threadId: string; runId: string };
  reply?: ChatReply;
  /** The calls whose results the request brought. */
  answered: Set<string>;
  /** A request with nothing new is a page that connects, and is first told what the thread holds. */
  isConnecting?: boolean;
  urlOf: UrlOf;
}

@ApiTags('Front ends')
@ApiToken()
@Admits(ACCOUNTS, 'end_user')
@Foreign()
@Controller('agents/:name/ag-ui')
export class AgUiController {
  constructor(
    private readonly chats: Chats,
    private readonly contents: UserContents,
    private readonly fileUrls: FileUrls,
  ) {}

  @Sse('/', { ...PACED, method: RequestMethod.POST })
  @HttpCode(200)
  @LimitedBy('RATE_LIMIT_RUNS')
  @TakesBody('history')
  @ApiOperation({ summary: 'Chat as an AG-UI client does', description: 'AG-UI 1.0, for `HttpAgent`.' })
  @ApiEventStream('data: {"type":"RUN_STARTED","threadId":"my-thread","runId":"my-run"}\n')
  @ApiErrors(404, 409, 413, 422)
  async run(
    @CurrentCaller() caller: Caller,
    @Param('name') agent: string,
    @Body() request: AgUiRequestDto,
    @Res({ passthrough: true }) response: Response,
  ): Promise<Observable<MessageEvent>> {
    const { threadId, runId } = request;
    const address = { caller, agent, id: threadId };
    const urlOf = this.fileUrls.for(caller, response);
    const served = { address, ids: { threadId, runId }, urlOf, ...(await this.accept(address, request, response)) };
    return paced(response, (signal) => toMessages(this.events(served, signal)));
  }

  private async accept(
    address: ChatAddress,
    request: AgUiRequestDto,
    response: Response,
  ): Promise<Pick<Served, 'reply' | 'answered' | 'isConnecting'>> {
    const client_tools = (await this.chats.takesClientTools(address)) ? readClientTools(request.tools) : undefined;
    const message = messageIn(request);
    const preface = contextIn(request);
    const answers = answersIn(request, message !== undefined);
    const content = message && (await this.contents.read(address.caller, message.pieces));
    const continued =
      answers.results.size || answers.decisions.size ? await this.chats.answer(address, answers) : undefined;

    if (message && content) {
      if (continued) await this.chats.abandon(continued);
      const options = {
        attachments: content.attachments,
        client_tools,
        preface,
        context: readContext(request.forwardedProps),
        client_run_id: request.runId,
      };
      const sent = {
        id: message.id,
        text: content.text,
        options,
        intent: 'send',
        requestId: requestIdOf(response),
      } as const;
      return { reply: await this.chats.send(address, sent), answered: new Set() };
    }
    if (continued) return { reply: continued, answered: new Set(answers.results.keys()) };
    return { reply: await this.chats.resume(address), answered: new Set(), isConnecting: true };
  }

  private async *events(served: Served, signal: AbortSignal): AsyncGenerator<AgUiEvent | undefined, void, void> {
    const { ids, reply, answered } = served;
    yield { type: 'RUN_STARTED', ...ids };
    if (served.isConnecting) yield await this.snapshot(served, 0, signal);
    if (!reply) return yield { type: 'RUN_FINISHED', ...ids, outcome: { type: 'success' } };

    const spelling = new AgUiEvents(reply.run, ids, answered, served.urlOf);
    let stepsBeforeSection = 0;
    for await (const event of reply.follow(signal)) {
      if (event.kind === 'section') stepsBeforeSection = Number(event.id);
      if (event.kind === 'quiet') yield undefined;
      else if (event.kind === 'voided') yield await this.snapshot(served, stepsBeforeSection, signal);
      else yield* spelling.of(event);
    }
  }

  /** The whole thread, with only the first steps of the run that is being sent. */
  private async snapshot(
    { address, reply, urlOf }: Served,
    stepsOfReply: number,
    signal: AbortSignal,
  ): Promise<AgUiEvent> {
    const messages: AgUiMessage[] = [];
    const cut = { runId: reply?.run.id, lastSeq: stepsOfReply };
    for await (const turn of this.chats.history(address.caller, await this.chats.find(address), signal, { cut }))
      messages.push(...(await agUiMessagesOf(turn, urlOf)));
    return { type: 'MESSAGES_SNAPSHOT', messages };
  }
}

async function* toMessages(events: AsyncIterable<AgUiEvent | undefined>): AsyncGenerator<MessageEvent> {
  for await (const event of events) yield event ? { data: JSON.stringify(event) } : HEARTBEAT;
}
