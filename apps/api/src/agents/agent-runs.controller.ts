import { Body, Controller, HttpCode, Param, Post, Res } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { type Caller, roleOf } from '#auth';
import { Refusal } from '#core';
import { RunViews, type ShownStatus } from '#runs';
import { ApiToken, CurrentCaller } from '../auth/access.js';
import { letGoOfBody } from '../http/body-slots.js';
import { ApiErrors } from '../http/error.dto.js';
import { ApiIdempotencyKey, idempotencyKeyOf } from '../http/idempotency-key.js';
import { requestIdOf } from '../http/request-id.js';
import { whileConnected } from '../http/while-connected.js';
import { LimitedBy } from '../limits/rate-limit.guard.js';
import { RunStatusDto } from '../protocols/native/run.dto.js';
import { AgentRunDto } from './agent-run.dto.js';
import { AgentRuns } from './agent-runs.js';

@ApiTags('Agents')
@ApiToken()
@Controller('agents/:name/runs')
export class AgentRunsController {
  constructor(
    private readonly runs: AgentRuns,
    private readonly views: RunViews,
  ) {}

  @Post()
  @HttpCode(200)
  @LimitedBy('RATE_LIMIT_RUNS')
  @ApiOperation({ summary: 'Run an agent, and wait', description: 'Answers once the run has ended or needs a person.' })
  @ApiOkResponse({ type: RunStatusDto })
  @ApiIdempotencyKey()
  @ApiErrors(404, 409, 422, 503)
  run(
    @CurrentCaller() caller: Caller,
    @Param('name') agent: string,
    @Body() body: AgentRunDto,
    @Res({ passthrough: true }) response: Response,
  ): Promise<ShownStatus | undefined> {
    if (body.end_user !== undefined && body.end_user !== null && roleOf(caller) !== 'admin')
      throw new Refusal('forbidden', 'wrong_scope', 'Only an admin may name an end_user.');
    const terms = { idempotencyKey: idempotencyKeyOf(response.req), requestId: requestIdOf(response) };
    const request = { ...body };
    letGoOfBody(response);
    return whileConnected(response, async (signal) =>
      this.views.status(caller, await this.runs.run(caller, agent, request, { ...terms, signal })),
    );
  }
}
