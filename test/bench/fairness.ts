import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../support/client.js';
import { callTool, say } from '../support/model/index.js';
import type { Sandbox } from '../support/sandbox.js';
import { DistantProxy } from './distant.proxy.js';
import { HEAVY_USERS, type HeavyUser, run, type Scene } from './heavy-users.js';
import { Rig } from './rig.js';
import { spread, timeEach } from './timing.js';

const LIGHT_MESSAGE = 'Add 17 and 25.';
const SAMPLES_ALONE = 50;
const PAUSE_MS = 20;

/** One for each kind of heavy user, by the name that selects it. */
export const FAIRNESS = Object.fromEntries(
  Object.entries(HEAVY_USERS).map(([name, heavy]) => [`fairness:${name}`, () => measure(heavy)]),
);

function measure(heavy: HeavyUser): Promise<void> {
  const settings = async (sandbox: Sandbox) => {
    const { model, databaseUrl, outside } = sandbox;
    sandbox.writeConfigFile({ httpTools: { report: { description: 'Get a report.', url: `${outside.url}/report` } } });
    const { databaseRoundTripMs } = heavy;
    return {
      OPENAI_BASE_URL: model.baseUrl,
      EMBEDDING_MODEL: 'none',
      DATABASE_URL: databaseRoundTripMs ? await new DistantProxy(databaseRoundTripMs).start(databaseUrl!) : databaseUrl,
      ...heavy.settings,
    };
  };
  return Rig.use((rig) => compare(rig, heavy), settings);
}

async function compare(rig: Rig, heavy: HeavyUser): Promise<void> {
  const scene: Scene = { rig, newUser: () => new Client(rig).register(), reply: () => say('Done.') };
  rig.sandbox.model.otherwise = (request) => {
    const refusal = scene.outage?.();
    if (refusal) return refusal;
    if (request.prompt !== LIGHT_MESSAGE) return scene.reply(request);
    return request.toolResults.length ? say('42') : callTool('calculator', { expression: '17 + 25' });
  };
  const light = await scene.newUser();
  let session = '';
  const prepareRun = async () => (session = await light.newSession(['calculator']));
  // It has a tool call with figures and a checked output, so it needs all that a heavy user might hold.
  const lightRun = () => run(light, session, LIGHT_MESSAGE, { output_schema: { type: 'number' } });

  console.log(heavy.description);
  const work = await heavy.prepare(scene);
  await prepareRun();
  console.log(`Light user alone: ${spread(await timeEach(SAMPLES_ALONE, lightRun, prepareRun))}`);

  const startedAt = performance.now();
  let seconds: number | undefined;
  const outcome = work().finally(() => (seconds = (performance.now() - startedAt) / 1000));
  const beside: number[] = [];
  const keepRunning = async () => {
    do beside.push(...(await timeEach(1, lightRun, () => Promise.all([prepareRun(), sleep(PAUSE_MS)]))));
    while (seconds === undefined);
  };
  const [report] = await Promise.all([outcome, keepRunning()]);
  console.log(`Beside it: ${spread(beside)}, slowest ${Math.max(...beside).toFixed(2)} ms, of ${beside.length} runs`);
  console.log(`Heavy user: ${report}, in ${seconds!.toFixed(1)} s. API + worker: ${rig.megabytes().join(' + ')} MB`);
}
