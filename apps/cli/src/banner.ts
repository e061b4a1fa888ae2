import { resolve } from 'node:path';
import type { Config } from '#config';

export function printBanner(config: Config, listeningAt: string): void {
  const { env, agents, isOffline, isProduction } = config;
  const model = config.hasChatModel ? env.CHAT_MODEL : "each agent's own";
  // In production every line of the output is JSON.
  if (isProduction) return;
  const url = env.PUBLIC_URL ?? listeningAt;
  const [agent] = agents.keys();
  const lines = {
    Console: `${url}/console/`,
    ...(agent && { Terminal: `npx agentcore chat --register --agent ${agent} --url ${url}` }),
    'API reference': `${url}/scalar`,
    'Swagger UI': `${url}/docs`,
    Model: isOffline ? 'offline (set OPENAI_API_KEY or OPENAI_BASE_URL in .env for a real one)' : model,
    Stores: env.DATABASE_URL ? 'PostgreSQL and Redis' : `embedded, in ${resolve(env.DATA_DIR)}`,
  };
  const table = Object.entries(lines).map(([name, value]) => `  ${name.padEnd(15)}${value}`);
  console.log(['', 'AgentCore is running.', '', ...table, '', 'Ctrl-C stops it.', ''].join('\n'));
}
