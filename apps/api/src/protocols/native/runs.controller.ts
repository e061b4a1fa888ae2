import { Body, Controller, Delete, Get, HttpCode, Param, Post, Put, Query, Res } from '@nestjs/common';
import { ApiAcceptedResponse, ApiOkResponse, ApiOperation, ApiParam, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { type Caller, Tokens } from '#auth';
import { CitedPassages, RunControl, RunReader, RunSubmitter, RunViews, type ShownStatus } from '#runs';
import { ACCOUNTS, Admits, ApiToken, CurrentCaller, CUSTOMERS, EVERY_CALLER } from '../../auth/access.js';
import { basePathOf } from '../../http/base-path.js';
import { ApiErrors } from '../../http/error.dto.js';
import { ApiIdempotencyKey } from '../../http/idempotency-key.js';
import { NoContent } from '../../http/no-content.js';
import { linkToNext, WholeListQuery } from '../../http/paging.js';
import { sendJson } from '../../http/send-json.js';
import { LimitedBy } from '../../limits/rate-limit.guard.js';
import { NativeDecoder } from './decoder.js';
import { AcceptedRunDto, CitedPassageDto, FeedbackDto, RunStatusDto, SubmitRunDto } from './run.dto.js';

@ApiTags('Runs')
@ApiToken()
@ApiErrors(404)
@Admits(EVERY_CALLER)
@Controller()
export class RunsController {
  constructor(
    private readonly submitter: RunSubmitter,
    private readonly reader: RunReader,
    private readonly views: RunViews,
    private readonly passages: CitedPassages,
    private readonly control: RunControl,
    private readonly tokens: Tokens,
    private readonly decoder: NativeDecoder,
  ) {}

  @Post('sessions/:id/run')
  @HttpCode(202)
  @LimitedBy('RATE_LIMIT_RUNS')
  @ApiOperation({
    summary: 'Send a message',
    description: 'Answers once the run is stored. From then on it is sure to end.',
  })
  @ApiParam({ name: 'id', description: "The session's id." })
  @ApiAcceptedResponse({ type: AcceptedRunDto })
  @ApiIdempotencyKey()
  @ApiErrors(409, 422, 503)
  async submit(
    @CurrentCaller() caller: Caller,
    @Param('id') sessionId: string,
    @Body() body: SubmitRunDto,
    @Res({ passthrough: true }) response: Response,
  ): Promise<AcceptedRunDto | undefined> {
    const submission = await this.decoder.read(caller, body, response);
    if (!submission) return undefined;
    const { id, status } = await this.submitter.submit(caller, sessionId, submission);
    const ticket = this.tokens.issueTicket(caller, id);
    return { run_id: id, status, stream_url: `${basePathOf(response)}/runs/${id}/stream?ticket=${ticket}` };
  }

  @Get('runs/:id/status')
  @ApiOperation({ summary: "Get a run's status" })
  @ApiOkResponse({ type: RunStatusDto })
  async status(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<ShownStatus> {
    return this.views.status(caller, await this.reader.find(caller, id));
  }

  @Get('runs/:id/steps')
  @ApiOperation({ summary: "List a run's steps", description: 'Oldest first. End users get each as an `EndUserStep`.' })
  @ApiOkResponse({ schema: { type: 'array', items: { $ref: '#/components/schemas/StepDto' } } })
  async steps(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Query() { cursor = 0, limit = Infinity }: WholeListQuery,
    @Res() response: Response,
  ): Promise<void> {
    const run = await this.reader.find(caller, id);
    // Steps have no gaps, so a page is a range of them.
    const lastSeq = Math.min(cursor + limit, run.step_count);
    if (lastSeq < run.step_count) linkToNext(response, limit, lastSeq);
    await sendJson(response, (signal) => this.views.steps(caller, run, cursor, lastSeq, signal));
  }

  @Get('runs/:id/citations/:ref')
  @ApiOperation({ summary: 'Get a cited passage', description: 'As the search gave it for this answer.' })
  @ApiOkResponse({ type: CitedPassageDto })
  async citation(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Param('ref') ref: string,
  ): Promise<CitedPassageDto> {
    return this.passages.find(await this.reader.find(caller, id), ref);
  }

  @Delete('runs/:id')
  @NoContent()
  @ApiOperation({ summary: 'Cancel a run', description: 'It is `cancelled` from then on, even with no worker alive.' })
  @ApiErrors(409)
  cancel(@CurrentCaller() caller: Caller, @Param('id') id: string): Promise<void> {
    return this.control.cancel(caller, id);
  }

  @Put('runs/:id/feedback')
  @Admits(ACCOUNTS, CUSTOMERS)
  @NoContent()
  @ApiOperation({ summary: 'Rate a run', description: "A run keeps its user's latest rating, and staff's." })
  rate(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Body() { rating, comment = null }: FeedbackDto,
  ): Promise<void> {
    return this.control.rate(caller, id, { rating, comment });
  }
}
