import { pipeline } from 'node:stream/promises';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { All, Controller, Res } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { Response } from 'express';
import type { Caller } from '#auth';
import { Admits, CurrentCaller, EVERY_CALLER } from '../../auth/access.js';
import { Foreign } from '../../http/query.guard.js';
import { whileConnected } from '../../http/while-connected.js';
import { AgentTools } from './agent-tools.js';

/** Streamable HTTP. It keeps no session of the protocol's, so any process can take any request. */
@ApiExcludeController()
@Admits(EVERY_CALLER)
@Foreign()
@Controller('mcp')
export class McpController {
  constructor(private readonly tools: AgentTools) {}

  @All()
  async serve(@CurrentCaller() caller: Caller, @Res() response: Response): Promise<void> {
    const { method, headersDistinct } = response.req;
    const headers = Object.entries(headersDistinct).map(([name, values = []]): [string, string] => [
      name,
      values.join(),
    ]);
    await whileConnected(response, async (signal) => {
      const handler = createMcpHandler(() => this.tools.serverFor(caller, response, signal), { maxSubscriptions: 0 });
      try {
        const request = new Request('http://localhost/mcp', { method, headers, signal });
        const answer = await handler.fetch(request, { parsedBody: response.req.body ?? {} });
        response.status(answer.status).setHeaders(answer.headers).flushHeaders();
        await pipeline(answer.body ?? [], response);
      } finally {
        await handler.close();
      }
    });
  }
}
