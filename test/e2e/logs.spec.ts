import { expect, it } from '@jest/globals';
import { Client, PASSWORD } from '../support/client.js';
import { callTool, httpError, say } from '../support/model/index.js';
import { MODEL_KEY } from '../support/sandbox.js';
import { useProcesses } from '../support/use-sandbox.js';

const { sandbox, spawn } = useProcesses();

it("one request id finds the request's line and its run's, all JSON and free of secrets", async () => {
  const app = await (await spawn('cli', { LOG_LEVEL: 'debug' })).healthy();
  const user = await new Client(app).register();
  const { message } = sandbox.model.on(
    'A private matter.',
    httpError(500, { message: `Trouble with ${MODEL_KEY}.` }),
    callTool('calculator', { expression: '1 +' }),
    say('Sorry.'),
  );
  const session = await user.newSession(['calculator']);
  const { body } = await user.request('post', `/sessions/${session}/run`, { message }).set('X-Request-ID', 'find-me');
  await user.request('post', '/end-users/customer-marker/token').expect(201);
  await user.request('get', '/health?ticket=hidden-ticket').set('X-Request-ID', 'last');
  await app.until('the last lines', () => /Run left this worker.*\n/.test(app.stdout) && app.stdout.includes('"last"'));
  await app.stop();

  const lines = app.stdout
    .split('\n')
    .filter((line) => line.includes('find-me'))
    .map((line) => JSON.parse(line));
  expect(lines.filter(({ run_id }) => !run_id)).toMatchObject([{ msg: 'Request', method: 'POST', status: 202 }]);
  expect(lines.filter(({ run_id }) => run_id === body.run_id)).toMatchObject([
    { level: 'info', msg: 'Run started', session_id: session },
    { level: 'warn', msg: 'A model attempt failed', code: 'server_error' },
    { msg: 'A tool call failed', tool: 'calculator' },
    { msg: 'Run left this worker', status: 'completed' },
  ]);
  for (const secret of [MODEL_KEY, PASSWORD, user.token!, message, 'hidden-ticket', 'customer-marker'])
    expect(app.output).not.toContain(secret);
  expect(app.stdout).toContain('/end-users/:id/token');
}, 120_000);
