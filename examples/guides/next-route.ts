import type { IncomingMessage, ServerResponse } from 'node:http';
import { type AgentCoreServer, createAgentCore } from 'agentcore';
import agents from './agent.config.js';

export const config = { api: { bodyParser: false, externalResolver: true, responseLimit: false } };

// One for the process, which your other routes get in the same way.
const shared = globalThis as { agentCore?: Promise<AgentCoreServer> };

export default async function handler(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const core = await (shared.agentCore ??= createAgentCore({ config: agents }));
  request.url = request.url!.slice('/api/agent'.length);
  core.handler(request, response);
}
