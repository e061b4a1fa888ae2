import { resolve } from 'node:path';
import { expect, test } from '@jest/globals';
import { startDesk } from '../../examples/triage/desk.js';
import { AppProcess } from '../support/app-process.js';
import { Client } from '../support/client.js';
import { freePort } from '../support/loopback.server.js';
import { say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useSandbox } from '../support/use-sandbox.js';

const sandbox = useSandbox();
const SECONDS = 90;

test('the triage example writes each label once, though it is killed while it labels, waits and writes', async () => {
  const [PORT, DESK_PORT] = [await freePort(), await freePort()].map(String);
  const CONFIG_FILE = resolve('examples/triage/agentcore.config.ts');
  const settings = {
    PORT,
    DESK_PORT,
    CONFIG_FILE,
    RUN_LEASE: '2',
    JWT_SECRET: 'a secret that outlasts each of the kills',
  };
  const start = async () => (await AppProcess.spawn('cli', sandbox, settings)).healthy();
  const { tickets, server: desk } = await startDesk(Number(DESK_PORT));
  let app = await start();
  let restarts = Promise.resolve();
  const kill = () => {
    const killed = app.stop('SIGKILL');
    return (restarts = killed.then(start).then((next) => void (app = next)));
  };
  let [asked, sent] = [0, 0];
  sandbox.model.otherwise = ({ prompt }) => {
    if (++asked === 70) void kill();
    return say(JSON.stringify({ label: prompt.includes('charged') ? 'billing' : 'fault' }));
  };
  desk.prependListener('request', ({ method }) => method === 'POST' && ++sent === 90 && void kill());

  try {
    const admin = await new Client(app).register();
    const at = new Date(Date.now() + 1000).toISOString();
    await admin.expect(201, 'post', '/schedules', { workflow: 'triage', at });
    await until('the first kill', () => asked >= 70, SECONDS).then(() => restarts);
    const { run_id, call_id } = await until('the review', async () => (await admin.get('/approvals'))[0], SECONDS);
    await kill();
    await admin.expect(204, 'post', `/runs/${run_id}/approvals/${call_id}`, { approved: true });
    await until('the last kill', () => sent >= 90, SECONDS).then(() => restarts);
    const { run, types } = await admin.ended(run_id, 'completed', SECONDS);
    expect([run.output, types.includes('run_resumed'), sent > 200]).toEqual([{ written: 200 }, true, true]);
    expect(tickets.map(({ labels }) => labels)).toEqual(tickets.map((_, index) => [index % 3 ? 'fault' : 'billing']));
  } finally {
    await restarts;
    await app.stop('SIGKILL');
    desk.close();
  }
}, 400_000);
