import { type CallToolResult, McpServer } from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import type { Response } from 'express';
import type { Caller } from '#auth';
import { GET_RUN, VERSION } from '#config';
import { RunReader, type RunState, RunViews, SignInWaits } from '#runs';
import { Agents, DirectRuns } from '#sessions';
import { Log } from '#telemetry';
import { errorBody } from '../../http/error.filter.js';
import { requestIdOf } from '../../http/request-id.js';
import { RateLimits } from '../../limits/rate-limits.js';
import { askSchema, getRunSchema } from './decoder.js';
import { errorOf, outcomeSchema, resultOf } from './encoder.js';

/** Offers a caller's agents as the tools of an MCP server, which lasts for one request. */
@Injectable()
export class AgentTools {
  constructor(
    private readonly agents: Agents,
    private readonly directRuns: DirectRuns,
    private readonly reader: RunReader,
    private readonly views: RunViews,
    private readonly signIns: SignInWaits,
    private readonly limits: RateLimits,
    private readonly log: Log,
  ) {}

  serverFor(caller: Caller, response: Response, signal: AbortSignal): McpServer {
    const server = new McpServer(
      { name: 'agentcore', version: VERSION },
      { capabilities: { tools: { listChanged: false } } },
    );
    const answer = (find: () => Promise<RunState>): Promise<CallToolResult> =>
      this.show(caller, find).catch((error: unknown) => this.explain(error, response, signal));
    for (const { name: agent, description } of this.agents.list(caller)) {
      const about = {
        description: description || `Ask the agent "${agent}".`,
        inputSchema: askSchema,
        outputSchema: outcomeSchema,
      };
      server.registerTool(agent, about, ({ message, session_id: sessionId }) =>
        answer(async () => {
          await this.limits.count('RATE_LIMIT_RUNS', caller.userId);
          const asked = { agent, message, sessionId, options: {}, requestId: requestIdOf(response) };
          return this.directRuns.run(caller, asked, signal);
        }),
      );
    }
    const aboutRuns = {
      description: 'Get the outcome of a run that had not ended.',
      inputSchema: getRunSchema,
      outputSchema: outcomeSchema,
      annotations: { readOnlyHint: true },
    };
    server.registerTool(GET_RUN, aboutRuns, ({ run_id }) => answer(() => this.reader.find(caller, run_id)));
    return server;
  }

  private async show(caller: Caller, find: () => Promise<RunState>): Promise<CallToolResult> {
    const run = await find();
    return resultOf(
      this.views.status(caller, run),
      run.is_parked ? await this.signIns.inConversation(run.user_id, run.session_id) : [],
    );
  }

  /** The SDK would send any error's own message. */
  private explain(error: unknown, response: Response, signal: AbortSignal): CallToolResult {
    const body = errorBody(error, response);
    if (body.status === 500 && !signal.aborted)
      this.log.error('A request failed', { request_id: body.request_id, error });
    return errorOf(body);
  }
}
