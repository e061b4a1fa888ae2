import type { INestApplicationContext } from '@nestjs/common';
import { Config, type McpServerConfig } from '#config';
import { messageOf } from '#core';
import { Outbound } from '#outbound';
import { probeMcpServer, WebTools } from '#tools';
import { type Check, fault } from './check.js';

export function toolChecks(app: INestApplicationContext): Check[] {
  const { env, file } = app.get(Config);
  // One with a connection answers only to a user's credential.
  const shared = Object.entries(file.mcpServers).filter(([, declared]) => !('url' in declared && declared.connection));
  const servers = shared.map(([name, declared]) => ({
    subject: `MCP server ${name}`,
    run: () => checkMcpServer(name, declared, app.get(Outbound)),
  }));
  return [{ subject: `Search (${env.SEARCH_PROVIDER})`, run: () => checkSearch(app) }, ...servers];
}

async function checkSearch(app: INestApplicationContext): Promise<string> {
  const signal = AbortSignal.timeout(Math.ceil(app.get(Config).env.TOOL_TIMEOUT * 1000));
  try {
    await app.get(WebTools).search({ query: 'PostgreSQL' }, { signal });
    return 'answered.';
  } catch (error) {
    const cure = 'Check SEARCH_PROVIDER, SEARCH_API_KEY and SEARCH_BASE_URL. Only the tool web_search needs them.';
    throw fault(messageOf(error), cure);
  }
}

async function checkMcpServer(name: string, declared: McpServerConfig, outbound: Outbound): Promise<string> {
  try {
    const { tools } = await probeMcpServer(declared, outbound);
    return `offers ${tools.length} ${tools.length === 1 ? 'tool' : 'tools'}.`;
  } catch (error) {
    const keys = 'url' in declared ? 'url and headers' : 'command, args and env';
    throw fault(messageOf(error), `Check the ${keys} of mcpServers.${name} in the config file.`);
  }
}
