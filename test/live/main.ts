// `npm run test:live`: the main job on whatever model the settings name, with throwaway stores.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { CodeDocument, loadConfig, loadProjectConfig } from '#config';
import { exitOnError, messageOf, StartError } from '#core';
// Built, because tsx emits no decorator metadata.
import { startAll } from '../../dist/apps/cli/src/start-all.js';
import { Client } from '../support/client.js';
import { Scorecard } from './scorecard.js';
import { SCENARIOS } from './scenarios.js';
import { SHOP } from './shop.js';
import { Visitor } from './visitor.js';

const { values: options } = parseArgs({
  options: { rounds: { type: 'string', default: '1' }, only: { type: 'string' }, traces: { type: 'string' } },
});

async function main(dataDir: string): Promise<void> {
  const project = await loadProjectConfig();
  if (project.isOffline) throw new StartError('The live test needs a model. Set OPENAI_API_KEY or OPENAI_BASE_URL.');
  const config = loadConfig(process.env, new CodeDocument('the live test', { ...SHOP, models: project.file.models }));
  Object.assign(config.env, {
    NODE_ENV: undefined,
    DATABASE_URL: undefined,
    REDIS_URL: undefined,
    DATA_DIR: dataDir,
    HOST: '127.0.0.1',
    PORT: 0,
    LOG_LEVEL: 'error',
    ALLOW_REGISTRATION: true,
    RATE_LIMIT_ENABLED: false,
    // So that it is the provider that finds a request too long.
    CONTEXT_TOKENS: 1_000_000,
  });
  const server = await startAll(config);
  const scorecard = new Scorecard();
  const scenarios = Object.entries(SCENARIOS).filter(([name]) => name.includes(options.only ?? ''));
  try {
    const admin = await new Client(server).register();
    for (let round = 0; round < Number(options.rounds); round++) {
      for (const [name, scenario] of scenarios) {
        const visitor = await Visitor.arrive(server, admin, scorecard);
        const outcome = await scenario(visitor, round).catch((error: unknown) => ({ broken: messageOf(error) }));
        scorecard.add(name, outcome);
      }
    }
  } finally {
    await server.stop();
  }
  console.log(scorecard.report(config.env.CHAT_MODEL));
  if (options.traces) writeFileSync(options.traces, JSON.stringify(scorecard.traces, null, 1));
  process.exitCode = scorecard.isServerSound ? 0 : 1;
}

const dataDir = mkdtempSync(join(tmpdir(), 'agentcore-live-'));
await main(dataDir)
  .finally(() => rmSync(dataDir, { recursive: true, force: true }))
  .catch(exitOnError);
