import { Body, Controller, Get, HttpCode, Param, Post, Res } from '@nestjs/common';
import { ApiAcceptedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { z } from 'zod';
import { type Caller, Tokens } from '#auth';
import { Workflows } from '#automation';
import { Config } from '#config';
import { AgentRuns } from '../agents/agent-runs.js';
import { Admits, ApiToken, CurrentCaller } from '../auth/access.js';
import { basePathOf } from '../http/base-path.js';
import { ApiErrors } from '../http/error.dto.js';
import { ApiIdempotencyKey, idempotencyKeyOf } from '../http/idempotency-key.js';
import { requestIdOf } from '../http/request-id.js';
import { LimitedBy } from '../limits/rate-limit.guard.js';
import { StartedRunDto, WorkflowDto, WorkflowRunDto } from './workflow.dto.js';

@ApiTags('Workflows')
@ApiToken()
@Controller('workflows')
export class WorkflowsController {
  constructor(
    private readonly workflows: Workflows,
    private readonly agentRuns: AgentRuns,
    private readonly tokens: Tokens,
    private readonly config: Config,
  ) {}

  @Get()
  @Admits('staff', 'admin')
  @ApiOperation({ summary: 'List workflows' })
  @ApiOkResponse({ type: [WorkflowDto] })
  list(): WorkflowDto[] {
    return this.config.file.workflows.map(({ name, description = '', input }) => ({
      name,
      description,
      input_schema: input ? z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' }) : null,
    }));
  }

  @Post(':name/runs')
  @Admits('admin')
  @HttpCode(202)
  @LimitedBy('RATE_LIMIT_RUNS')
  @ApiOperation({ summary: 'Start a workflow' })
  @ApiAcceptedResponse({ type: StartedRunDto })
  @ApiIdempotencyKey()
  @ApiErrors(404, 409, 422)
  async start(
    @CurrentCaller() caller: Caller,
    @Param('name') name: string,
    @Body() { input, end_user }: WorkflowRunDto,
    @Res({ passthrough: true }) response: Response,
  ): Promise<StartedRunDto> {
    const terms = { idempotencyKey: idempotencyKeyOf(response.req), requestId: requestIdOf(response) };
    const { id, session_id, status } = await this.workflows.start(
      await this.agentRuns.ownerFor(caller, end_user),
      name,
      input,
      terms,
    );
    const stream_url = `${basePathOf(response)}/runs/${id}/stream?ticket=${this.tokens.issueTicket(caller, id)}`;
    return { run_id: id, session_id, status, stream_url };
  }
}
