import { beforeEach, describe, expect, it } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { Config } from '#config';
import { Database } from '#database';
import { Gate } from '../support/gate.js';
import { callTool, callTools, httpError, say, toolCall } from '../support/model/index.js';
import { assertRefused } from '../support/refusal.js';
import { Scrape } from '../support/scrape.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const PUBLIC_URL = 'https://agents.example/base';
const SECRET = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;
const parameters = { type: 'object', properties: { note: { type: 'string' }, size: { type: 'number' } } };

const server = useServer({
  settings: { PUBLIC_URL, WEBHOOK_RETRY_BASE: '0.05' },
  config: ({ outside }) => {
    const tool = (name, more = {}) => ({
      [name]: { description: name, url: `${outside.url}/${name}`, parameters, ...more },
    });
    return {
      clientTools: { pick: { description: 'Pick.', parameters }, blink: { description: 'Blink.', timeout: '1ms' } },
      httpTools: {
        ...tool('slow'),
        ...tool('refund', { approval: true }),
        ...tool('render', { callback: true }),
        ...tool('wire', { callback: true, approval: true }),
        ...tool('payout', { approval: true, background: true }),
        ...tool('renew', { approval: true, approver: 'user', background: true }),
      },
      tools: { agent__scout: { background: true } },
      agents: {
        front: {
          public: true,
          tools: ['pick', 'blink', 'slow', 'refund', 'render', 'wire', 'payout', 'renew'],
          agents: ['billing', 'scout'],
        },
        billing: { tools: ['refund', 'pick'], agents: ['billing'] },
        scout: {},
        thrifty: { public: true, agents: ['scout', 'billing'], maxTokens: 300, dailyTokensPerUser: 250 },
      },
      webhooks: [
        { url: `${outside.url}/hooks?token=hidden`, secret: SECRET, events: ['run.needs_input', 'approval.decided'] },
      ],
    };
  },
});
const { model, outside, guest, user: admin } = server;
const sql = (statement, values?) => server.get(Database).query<any>(statement, values);
const hits = (path) => outside.requests.filter((request) => request.path === path);

let customer;
let session: string;
beforeEach(async () => {
  customer = await server.newEndUser();
  session = await customer.newSessionWith('front');
  for (const path of ['render', 'wire']) outside.on(`POST /${path}`, () => ({ status: 202 }));
  for (const path of ['refund', 'payout', 'renew', 'hooks'])
    outside.on(`POST /${path}`, () => ({ body: 'SECRET outcome' }));
  // An event of one test must not arrive in the next.
  await until('the outbox to empty', async () => !(await sql(`SELECT FROM outbox WHERE status = 'pending'`)).length);
});

const start = (...calls) => customer.submit(session, model.on('Go.', callTools(...calls), say('Done.')));
const addressOf = ({ headers }) => headers['x-agentcore-callback-url'].replace(PUBLIC_URL, '');
const pending = async () => (await admin.get('/approvals')).filter(({ end_user }) => end_user === customer.id);
const firstPending = () => until('an approval', async () => (await pending())[0]);
const decide = ({ run_id, call_id }, body = { approved: true }, as = admin, status = 204) =>
  as.expect(status, 'post', `/runs/${run_id}/approvals/${call_id}`, body);
const runsBy = async (trigger) =>
  (await admin.get(`/runs?end_user=${customer.id}`)).filter((run) => run.trigger === trigger);
const firstBy = async (trigger) =>
  admin.ended((await until(`a run by ${trigger}`, async () => (await runsBy(trigger))[0])).run_id);

describe('a client tool', () => {
  it("takes one result, from the session's own user, and keeps it as it was sent", async () => {
    const run = await start(toolCall('pick', { note: 'a day' }));
    const [{ call_id }] = await customer.waiting(run);
    const path = `/runs/${run}/results/${call_id}`;
    expect((await Scrape.of(server)).sum('agent_waits_open', { for: 'client' })).toBe(1);
    await admin.expect(404, 'post', path, { result: 1 });
    for (const body of [{}, { result: 1, error: 'Both.' }, '{"result": {"id": 12345678901234567891}}'])
      await assertRefused(customer.request('post', path, body), 422, 'result');

    const sent = await Promise.all([1, 2, 3].map(() => customer.request('post', path, { result: '42', error: null })));
    expect(sent.map(({ status }) => status).sort()).toEqual([204, 409, 409]);
    expect((await admin.ended(run)).types.slice(1, 4)).toEqual(['tool_call', 'waiting', 'tool_result']);
    expect((await customer.get(`/runs/${run}/steps`))[3].payload).toMatchObject({
      result: '42',
      sent: { result: '42' },
    });
    expect(await sql('SELECT FROM waits WHERE run_id = $1', [run])).toEqual([]);
  });

  it('times out, and the run goes on', async () => {
    expect((await admin.ended(await start(toolCall('blink')))).errors).toEqual(['timeout']);
  });

  it('waits beside an approval, and the run is due once both have ended', async () => {
    const run = await start(toolCall('refund'), toolCall('pick'));
    await decide(await firstPending());
    const [{ call_id }] = await customer.waiting(run);
    await customer.expect(204, 'post', `/runs/${run}/results/${call_id}`, { error: 'Closed.' });
    expect((await admin.ended(run)).errors).toEqual(['failed', null]);
  });
});

describe('a callback', () => {
  it('is asked for after its approval, and its address serves once', async () => {
    const run = await start(toolCall('wire'));
    await decide(await firstPending());
    const [{ call_id }] = await admin.waiting(run);
    const address = addressOf(hits('/wire')[0]!);
    for (const path of [`/runs/${run}/steps`, `/end-users/${customer.id}/export`])
      expect(JSON.stringify(await admin.get(path))).not.toContain(address.slice(-20));
    await customer.expect(404, 'post', `/runs/${run}/results/${call_id}`, { result: 'Mine' });
    await guest.expect(404, 'post', `${address}0`, { result: 'Wrong key' });
    await guest.expect(204, 'post', address, { result: { sent: true } });
    await guest.expect(409, 'post', address, { result: 'Again' });
    expect((await admin.ended(run)).results).toMatchObject([{ result: '{"sent":true}', error: null }]);
  });

  it.each(['before the 202', 'while another tool runs'])('counts if it comes %s', async (when) => {
    const gate = new Gate();
    const held = when === 'before the 202' ? 'render' : 'slow';
    outside.on('POST /slow', () => ({}));
    outside.on(`POST /${held}`, () => gate.pass().then(() => ({ status: 202 })));
    const run = await start(toolCall('render'), toolCall('slow'));
    await gate.reached();
    const address = addressOf(await until('the request', () => hits('/render')[0]));
    await guest.expect(204, 'post', address, { result: 'Early' });
    await guest.expect(409, 'post', address, { result: 'Again' });
    gate.open();
    expect((await admin.ended(run)).results[0].result).toBe('Early');
  });

  it('counts if it comes before an answer that leaves the call in doubt', async () => {
    outside.on('POST /render', async (request) => {
      await guest.expect(204, 'post', addressOf(request), { result: 'Early' });
      return { status: 504 };
    });
    expect((await admin.ended(await start(toolCall('render')))).results).toMatchObject([{ result: 'Early' }]);
  });

  it('for a cancelled run changes nothing', async () => {
    const run = await start(toolCall('render'));
    await admin.waiting(run);
    await customer.expect(204, 'delete', `/runs/${run}`);
    const refusal = await assertRefused(guest.request('post', addressOf(hits('/render')[0]!), { result: 1 }), 409);
    expect([refusal.code, (await admin.ended(run, 'cancelled')).errors]).toEqual(['run_ended', ['cancelled']]);
  });
});

describe('a child run', () => {
  const handOver = (message, to = 'billing') => toolCall(`agent__${to}`, { message });

  it('answers its parent, nests three deep, and is not for the customer to read', async () => {
    model.on('Second.', callTools(handOver('Third.')), say('From the second.'));
    const third = model.on('Third.', say('From the third.'));
    const parent = await admin.ended(await start(handOver('Second.')));
    const [{ result, run_id, tokens_used }] = parent.results;
    expect([result, tokens_used]).toEqual(['From the second.', 300]);
    expect(third.requests[0]!.tools.map(({ name }) => name)).toEqual(['refund', 'ask_user']);
    const child = await admin.get(`/runs/${run_id}/status`);
    expect(child).toMatchObject({ trigger: 'agent', parent_run_id: parent.id, end_user: customer.id });
    for (const path of [`/runs/${run_id}/steps`, `/sessions/${child.session_id}`])
      await customer.expect(404, 'get', path);
    expect(await admin.get(`/sessions?end_user=${customer.id}`)).toHaveLength(1);
    expect((await admin.get(`/end-users/${customer.id}/export`)).sessions).toHaveLength(3);
  });

  it("fails its parent's call by failing", async () => {
    model.on('Fail.', httpError(400));
    expect((await admin.ended(await start(handOver('Fail.')))).errors).toEqual(['failed']);
  });

  it('is cancelled with its parent, all the way down', async () => {
    model.on('Second.', callTools(handOver('Third.')));
    model.on('Third.', callTool('refund'));
    const run = await start(handOver('Second.'));
    const approval = await firstPending();
    expect(approval.root_session_id).toBe(session);
    await customer.expect(204, 'delete', `/runs/${run}`);
    await decide(approval, { approved: true }, admin, 409);
    expect((await runsBy('agent')).map(({ status }) => status)).toEqual(['cancelled', 'cancelled']);
  });

  it("spends its parent's tokens, and the day's budget of the conversation's agent", async () => {
    const own = await customer.newSessionWith('thrifty');
    model.on('Work.', say('Worked.', { usage: { input: 170 } }));
    const { run } = await admin.ended(
      await customer.submit(own, model.on('Go.', callTools(handOver('Work.')))),
      'failed',
    );
    expect(run.error.code).toBe('max_tokens');
    await customer.expect(429, 'post', `/sessions/${own}/run`, { message: 'More.' });
  });
});

describe('a background call', () => {
  const told: string[] = [];
  beforeEach(() => {
    told.length = 0;
    model.otherwise = (request) => (told.push(request.context + request.prompt), say('It is settled.'));
  });

  it('asks once, lets the chat go on, and its outcome reaches the model but not the customer', async () => {
    const [first, again] = [
      { note: 'x', size: 1 },
      { size: 1, note: 'x' },
    ].map((args) => toolCall('payout', args));
    expect((await admin.ended(await start(first, again))).errors).toEqual(['pending', 'pending']);
    expect((await admin.ended(await start(again))).errors).toEqual(['pending']);
    const approval = await firstPending();
    expect(await pending()).toMatchObject([{ session_id: session, name: 'payout' }]);
    await decide(approval);

    const { id } = await firstBy('result');
    expect(told).toEqual([expect.stringMatching(/not from the user[^]*payout with .*"note":"x"[^]*SECRET outcome/)]);
    expect(hits('/payout').map(({ headers }) => headers['x-agentcore-session-id'])).toEqual([session]);
    const paths = [`/sessions/${session}`, `/sessions/${session}/messages`, `/runs/${id}/steps`];
    expect(JSON.stringify(await Promise.all(paths.map((path) => customer.get(path))))).not.toContain('SECRET');
    await customer.expect(404, 'get', `/runs/${approval.run_id}/status`);
    expect((await customer.get(paths[1])).slice(-2).map(({ role }) => role)).toEqual(['assistant', 'assistant']);
    expect(await runsBy('background')).toEqual([]);
  });

  it('is still pending for a run that is ahead of the one with its outcome', async () => {
    await admin.ended(await start(toolCall('payout')));
    const gate = new Gate();
    const ahead = await customer.submit(
      session,
      model.on('Again.', callTool('payout', {}, { pause: { gate } }), say('Soon.')),
    );
    await decide(await firstPending());
    await until('the outcome to be queued', async () => (await runsBy('result')).length);
    gate.open();
    expect((await admin.ended(ahead)).errors).toEqual(['pending']);
    await firstBy('result');
    expect([await pending(), hits('/payout').length]).toEqual([[], 1]);
  });

  it('has its outcome told in the next run, if the run that was to tell it is cancelled in the queue', async () => {
    await admin.ended(await start(toolCall('payout')));
    await admin.waiting(await start(toolCall('pick')));
    await decide(await firstPending());
    await until('the outcome to be queued', async () => (await runsBy('result')).length);
    const next = model.on('Any news?', say('Yes.'));
    await admin.ended(await customer.submit(session, next, { on_busy: 'interrupt' }));
    expect(await runsBy('result')).toMatchObject([{ status: 'cancelled' }]);
    expect(next.requests[0]!.text).toContain('SECRET outcome');
  });

  it('is refused after 50 results in a row, until the user writes again', async () => {
    await admin.ended(await start(toolCall('payout')));
    await sql('UPDATE sessions SET last_turn = last_turn + 49 WHERE id = $1', [session]);
    const replies = [callTool('payout', { note: 'again' }), say('I stop here.')];
    model.otherwise = () => replies.shift()!;
    await decide(await firstPending());
    expect((await firstBy('result')).results).toMatchObject([
      { error: 'failed', result: expect.stringContaining('50 results') },
    ]);
    expect((await admin.ended(await start(toolCall('payout', { note: 'again' })))).errors).toEqual(['pending']);
  });

  it('can be confirmed by its customer, and a denial is an outcome too', async () => {
    await admin.ended(await start(toolCall('renew')));
    const approval = await until('the approval', async () => (await customer.get('/approvals'))[0]);
    await decide(approval, { approved: false }, customer);
    await firstBy('result');
    expect([told, hits('/renew')]).toEqual([[expect.stringContaining('"denied"')], []]);
  });

  it("of an agent brings that agent's answer", async () => {
    model.on('Look.', say('Found it.'));
    await admin.ended(await start(toolCall('agent__scout', { message: 'Look.' })));
    await firstBy('result');
    expect(told).toEqual([expect.stringContaining('Found it.')]);
  });

  it('has its outcome told by a worker that does not know its agent yet', async () => {
    await admin.ended(await start(toolCall('payout')));
    const approval = await firstPending();
    const agents = server.get(Config).agents as Map<string, any>;
    const front = agents.get('front');
    agents.delete('front');
    try {
      await decide(approval);
      await until('the model to be told', () => told.length);
    } finally {
      agents.set('front', front);
    }
    expect((await firstBy('result')).run.agent_version).toBe(front.version);
  });

  it("is stopped, and never told of, when its session's messages are deleted", async () => {
    const own = await admin.newSessionWith('front');
    await admin.ended(await admin.submit(own, model.on('Go.', callTool('payout'), say('Done.'))));
    const approval = await until('the approval', async () =>
      (await admin.get('/approvals')).find(({ session_id }) => session_id === own),
    );
    await admin.expect(204, 'delete', `/sessions/${own}/messages`);
    await decide(approval, { approved: true }, admin, 409);
    const reported = 'SELECT FROM runs WHERE id = $1 AND reported_turn IS NOT NULL';
    await until('its ending to be passed on', async () => (await sql(reported, [approval.run_id])).length);
    expect(await sql(`SELECT FROM runs WHERE session_id = $1 AND trigger = 'result'`, [own])).toEqual([]);
  });

  it("of an agent shares its parent's tokens with the others of its reply", async () => {
    const own = await customer.newSessionWith('thrifty');
    const calls = ['One.', 'Two.'].map((message) => toolCall('agent__scout', { message }));
    const { results } = await admin.ended(
      await customer.submit(own, model.on('Go.', callTools(...calls), say('Asked.'))),
    );
    const limits = await sql(`SELECT (options->>'max_tokens')::int AS tokens FROM runs WHERE id = ANY($1)`, [
      results.map(({ run_id }) => run_id),
    ]);
    expect(limits).toEqual([{ tokens: 100 }, { tokens: 100 }]);
    await until(
      'both outcomes',
      async () => (await runsBy('result')).filter(({ completed_at }) => completed_at).length === 2,
    );
  });

  it('is stopped when its session is deleted, and erased with its end user', async () => {
    await admin.ended(await start(toolCall('payout')));
    const approval = await firstPending();
    await customer.expect(204, 'delete', `/sessions/${session}`);
    await decide(approval, { approved: true }, admin, 409);
    await admin.expect(204, 'delete', `/end-users/${customer.id}`);
    await admin.expect(404, 'get', `/runs/${approval.run_id}/status`);
  });
});

it("a session's events tell of each run, and of those that ended while the client was away", async () => {
  const events = await customer.events(session);
  const run = await start(toolCall('pick'));
  const statuses = ({ frames }) =>
    frames.map(({ data }) => data.status).filter((status) => status && status !== 'queued');
  await until('the park', () => statuses(events).includes('waiting'));
  expect(statuses(events)).toEqual(['running', 'waiting']);
  const lastId = events.close().at(-1)!.id;

  await customer.expect(204, 'delete', `/runs/${run}`);
  const resumed = await customer.events(session, lastId);
  await until('the ending', () => statuses(resumed).includes('cancelled'));
  await customer.expect(204, 'delete', `/sessions/${session}`);
  expect((await resumed.toEnd()).at(-1)!.data).toEqual({ run_id: run, trigger: 'message', status: 'cancelled' });
});

describe('a schedule', () => {
  const fields = { agent: 'front', message: 'Remind.', cron: '30 9 1 1 *' };
  const makeDue = (id) => sql(`UPDATE schedules SET next_at = now() - interval '3 years' WHERE id = $1`, [id]);
  const hasMovedOn = (id) =>
    until('its next time', async () => Date.parse((await admin.get(`/schedules/${id}`)).next_at) > Date.now());

  it.each([
    [{ cron: '61 * * * *' }, 'cron'],
    [{ cron: '0 0 30 2 *' }, 'cron'],
    [{ cron: '@daily' }, 'cron'],
    [{ cron: null }, 'cron'],
    [{ at: '2999-01-01T00:00:00Z' }, 'cron'],
    [{ cron: null, at: '2001-01-01T00:00:00Z' }, 'at'],
    [{ cron: null, at: 'tomorrow' }, 'at'],
    [{ timezone: 'Mars/Olympus' }, 'timezone'],
    [{ agent: 'nobody' }, 'agent'],
    [{ end_user: 'nobody' }, 'end_user'],
    [{ session_id: 'none' }, 'session_id'],
  ])('is refused with %j', async (wrong, field) => {
    await assertRefused(admin.request('post', '/schedules', { ...fields, ...wrong }), 422, field);
  });

  it('fires once for all missed times, and skips one while its last run has not ended', async () => {
    model.on('Remind.', callTool('pick'));
    const { id, end_user } = await admin.expect(201, 'post', '/schedules', { ...fields, session_id: session });
    for (let time = 0; time < 2; time += 1) await makeDue(id).then(() => hasMovedOn(id));
    const runs = await runsBy('schedule');
    expect([end_user, runs]).toMatchObject([customer.id, [{ session_id: session }]]);
    await admin.waiting(runs[0].run_id);
    expect(await admin.expect(200, 'patch', `/schedules/${id}`, { paused: true })).toMatchObject({
      next_at: null,
      last_run_id: runs[0].run_id,
    });
    expect((await admin.get(`/end-users/${customer.id}/export`)).schedules).toHaveLength(1);
    await admin.expect(204, 'delete', `/end-users/${customer.id}`);
    await admin.expect(404, 'get', `/schedules/${id}`);
  });

  it('speaks as the admin who last wrote its message', async () => {
    const other = await server.newAccount('admin');
    const { id } = await admin.expect(201, 'post', '/schedules', fields);
    await other.expect(200, 'patch', `/schedules/${id}`, { message: 'Mine.' });
    model.on('Mine.', say('Yours.'));
    await makeDue(id);
    await admin.ended(await until('its run', async () => (await admin.get(`/schedules/${id}`)).last_run_id));
    expect(await other.get('/sessions')).toHaveLength(1);
  });

  it('is paused once its end user has deleted its session', async () => {
    const { id } = await admin.expect(201, 'post', '/schedules', { ...fields, session_id: session });
    await customer.expect(204, 'delete', `/sessions/${session}`);
    await makeDue(id);
    await until('the pause', async () => (await admin.get(`/schedules/${id}`)).paused);
    expect(await runsBy('schedule')).toEqual([]);
  });

  it('with one time reads it in its zone, and has none left afterwards', async () => {
    model.on('Remind.', say('Reminded.'));
    const once = { ...fields, cron: null, at: '2099-07-01T09:00:00', timezone: 'Europe/Berlin', end_user: customer.id };
    const { id, next_at } = await admin.expect(201, 'post', '/schedules', once);
    expect(next_at).toBe('2099-07-01T07:00:00.000Z');
    await admin.expect(200, 'patch', `/schedules/${id}`, { at: new Date().toISOString() });
    await firstBy('schedule');
    expect((await admin.get(`/schedules/${id}`)).next_at).toBeNull();
  });
});

describe('a webhook', () => {
  const ask = () => customer.submit(session, model.on('Go.', callTool('ask_user', { question: 'Which?' })));
  const latest = async () => (await admin.get('/webhooks/deliveries'))[0];

  it('is signed, and is sent with one id until a 2xx', async () => {
    outside.on('POST /hooks', () => ({ status: hits('/hooks').length < 3 ? 503 : 204 }));
    const run_id = await ask();
    await until('the delivery', async () => hits('/hooks').length && (await latest()).status === 'delivered');
    const delivery = await latest();
    expect(delivery).toMatchObject({ run_id, attempts: 3, url: `${outside.url}/hooks` });
    for (const { body, headers } of hits('/hooks')) {
      expect(headers['webhook-id']).toBe(delivery.id);
      const event = new Webhook(SECRET).verify(JSON.stringify(body), headers as any);
      expect(event).toMatchObject({ type: 'run.needs_input', data: { run_id, question: 'Which?' } });
    }
  });

  it('is given up in the end, and can be sent again', async () => {
    outside.on('POST /hooks', () => ({ status: 500 }));
    await ask();
    await until('a try', () => hits('/hooks').length);
    await sql(`UPDATE outbox SET tries = 100, due_at = now() WHERE status = 'pending'`);
    const failed = await until(
      'it to be given up',
      async () => (await admin.get('/webhooks/deliveries?status=failed'))[0],
    );
    expect(failed.last_error).toBe('it answered 500');
    outside.on('POST /hooks', () => ({}));
    await admin.expect(202, 'post', `/webhooks/deliveries/${failed.id}/retry`);
    await until('the delivery', async () => (await latest()).status === 'delivered');
  });

  it('of an approval has the call and its decision', async () => {
    const run = await start(toolCall('refund', { note: 'why' }));
    await decide(await firstPending());
    const { body } = await until('the event', () => hits('/hooks')[0]);
    expect(body.data).toMatchObject({ run_id: run, end_user: customer.id, arguments: { note: 'why' }, approved: true });
    await admin.ended(run);
  });
});
