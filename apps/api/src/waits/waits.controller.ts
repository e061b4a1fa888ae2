import { Body, Controller, Param, Post, Query } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Caller } from '#auth';
import { OutsideResults, Waits } from '#runs';
import { ToolRegistry } from '#tools';
import { ACCOUNTS, Admits, ApiToken, CurrentCaller, CUSTOMERS, EVERY_CALLER, Public } from '../auth/access.js';
import { ApiErrors } from '../http/error.dto.js';
import { NoContent } from '../http/no-content.js';
import { LimitedByAddress } from '../limits/rate-limit.guard.js';
import { DecisionDto } from '../protocols/native/run.dto.js';
import { CallbackQuery, ResultDto, sentIn } from './wait.dto.js';

/** The routes that end a wait. */
@ApiTags('Runs')
@ApiErrors(404, 409, 422)
@Controller()
export class WaitsController {
  constructor(
    private readonly waits: Waits,
    private readonly results: OutsideResults,
    private readonly tools: ToolRegistry,
  ) {}

  @Post('runs/:id/approvals/:call_id')
  @ApiToken()
  @Admits(ACCOUNTS, CUSTOMERS)
  @NoContent()
  @ApiOperation({ summary: 'Approve or deny a call', description: 'The run goes on once none of its calls waits.' })
  decide(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Param('call_id') call_id: string,
    @Body() { approved, reason = null, note, arguments: edited }: DecisionDto,
  ): Promise<void> {
    return this.waits.decide(
      caller,
      id,
      { call_id, approved, reason, note: note ?? undefined, arguments: edited ?? undefined },
      this.tools,
    );
  }

  @Post('runs/:id/results/:call_id')
  @ApiToken()
  @Admits(EVERY_CALLER)
  @NoContent()
  @ApiOperation({ summary: "Send a client tool's result", description: "Only the session's own user may." })
  answer(
    @CurrentCaller() caller: Caller,
    @Param('id') id: string,
    @Param('call_id') callId: string,
    @Body() body: ResultDto,
  ): Promise<void> {
    return this.results.fromClient(caller, id, callId, sentIn(body));
  }

  @Post('callbacks/:id')
  @Public()
  @LimitedByAddress()
  @ApiErrors(429)
  @NoContent()
  @ApiOperation({ summary: "Send a callback's result", description: 'To the address in `X-AgentCore-Callback-Url`.' })
  callBack(@Param('id') runId: string, @Query() { key }: CallbackQuery, @Body() body: ResultDto): Promise<void> {
    return this.results.fromService(runId, key, sentIn(body));
  }
}
