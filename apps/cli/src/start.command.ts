import { resolve } from 'node:path';
import { loadConfig } from '#config';
import { runService } from '#platform';
import { startAll } from './start-all.js';

export async function start(): Promise<void> {
  const config = loadConfig();
  const { url } = await runService(startAll(config));
  const { env, isOffline } = config;
  const lines = {
    Console: `${url}/console/`,
    'API reference': `${url}/scalar`,
    'Swagger UI': `${url}/docs`,
    Model: isOffline ? 'offline (set OPENAI_API_KEY or OPENAI_BASE_URL in .env for a real one)' : env.CHAT_MODEL,
    Stores: env.DATABASE_URL ? 'PostgreSQL and Redis' : `embedded, in ${resolve(env.DATA_DIR)}`,
  };
  const table = Object.entries(lines).map(([name, value]) => `  ${name.padEnd(15)}${value}`);
  // In production every line of the output is JSON.
  if (!config.isProduction)
    console.log(['', 'AgentCore is running.', '', ...table, '', 'Ctrl-C stops it.', ''].join('\n'));
}
