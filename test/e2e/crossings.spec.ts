// Where two features meet.
import { beforeEach, describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import { Database } from '#database';
import { Client } from '../support/client.js';
import type { Json } from '../support/json.js';
import { callTool, say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const CARD = 4111111111111111;
let ran: Json[];
/** The workflow's code. To assign it again is to deploy. */
let code: (flow: Json) => unknown;
beforeEach(() => void (ran = []));

const tool = (name, give, policy = {}) => ({
  name,
  description: `Does a ${name}.`,
  parameters: z.object({ amount: z.number().optional(), note: z.string().optional() }),
  run: (args) => (ran.push({ name, ...args }), give()),
  ...policy,
});
const wrapped = ({ result, parentCallId }) => (parentCallId ? undefined : { result: `<data>${result}</data>` });

const server = useServer({
  codeConfig: () => ({
    redact: ['card_numbers'],
    codeTools: [
      tool('order', () => ({ card: CARD, secret: 'for scripts' })),
      tool('flood', () => 'x'.repeat(1_100_000)),
      tool('hold', () => 'Held.', { approval: true }),
      tool('refund', () => 'Refunded.', { approval: true }),
      tool('pay', () => 'Paid.', { approval: ({ amount }) => amount > 10 }),
    ],
    agents: {
      clerk: {
        public: true,
        code: true,
        tools: ['order', 'flood', 'pay'],
        hooks: { call: ({ arguments: args }) => (args.amount > 100 ? { refuse: 'No.' } : undefined), result: wrapped },
      },
      plain: { code: true },
      reader: { code: true, hooks: { result: ({ result }) => ({ result: `<data>${result}</data>` }) } },
      searcher: { tools: ['order', 'pay'], toolSearch: true, hooks: { result: wrapped } },
      support: { public: true, handoff: true, visitors: true, dailyTokens: 1e6 },
    },
    workflows: [{ name: 'job', run: (_, flow) => code(flow) }],
  }),
});
const { model, user: admin } = server;

let serial = 0;
const scripted = (source) => model.on(`Task ${serial++}.`, callTool('run_code', { code: source }), say('Done.'));
const runScript = async (source) => (await admin.run(await admin.newSessionWith('clerk'), scripted(source))).results[0];
const upload = async (caller, name, text) =>
  (await caller.request('post', '/files').attach('file', Buffer.from(text), name).expect(201)).body.id;

async function startJob(run, body = {}, starter = admin) {
  code = run;
  return (await starter.expect(202, 'post', '/workflows/job/runs', body)).run_id;
}

describe('a script', () => {
  it("has its calls put to the agent's hooks and the tool's approval", async () => {
    const script = scripted(`return [
      await tools.pay({ amount: 500 }).catch((error) => error.code),
      await tools.pay({ amount: 5 }),
      await tools.pay({ amount: 50 }),
    ];`);
    const runId = await admin.submit(await admin.newSessionWith('clerk'), script);
    await admin.expect(204, 'post', await admin.parked(runId), { approved: true });
    expect((await admin.ended(runId)).results[0].result).toBe('<data>["refused","Paid.","Paid."]</data>');
    expect(ran.map(({ amount }) => amount)).toEqual([5, 50]);
  });

  it('gets redacted JSON as JSON, and an error in the place of a result that was cut', async () => {
    const { result } = await runScript('return [(await tools.order()).card, await tools.flood().catch(String)]');
    expect(result).toMatch(/\["\[card ending 1111\]","Error: .*over 1 MB/);
  });

  it('keeps its result after a long log', async () => {
    const script = scripted(`for (let n = 0; n < 9000; n++) console.log('one more row', n); return 42;`);
    const { results } = await admin.run(await admin.newSessionWith('plain'), script);
    expect(results[0].result).toMatch(/^one more row 0\n[^]*truncated.*\n42$/);
  });

  it('is not given a wrong day for a time zone', async () => {
    const source = `return new Date().toLocaleDateString('de-DE', { timeZone: 'America/New_York' })`;
    expect(await runScript(source)).toMatchObject({ error: 'failed', result: expect.stringContaining('time zones') });
  });

  it('reads a file, redacted, under a hook that rewrites every result', async () => {
    const id = await upload(admin, 'card.txt', `Card ${CARD}`);
    model.otherwise = ({ toolResults }) =>
      toolResults.length ? say('Done.') : callTool('run_code', { code: `return files.text('${id}')` });
    const { results } = await admin.run(await admin.newSessionWith('reader'), 'Read it.', 'completed', {
      attachments: [id],
    });
    expect(results[0].result).toBe('<data>"Card [card ending 1111]"</data>');
  });

  it("after an edit lists the new files, repeats no effect, and shows the model none of its calls' results", async () => {
    const session = await admin.newSessionWith('clerk');
    const source = 'await tools.order(); return (await files.list()).map(({ name }) => name);';
    const requests: Json[] = [];
    model.otherwise = (request) => (
      requests.push(request),
      request.toolResults.length ? say('Done.') : callTool('run_code', { code: source })
    );
    const first = await admin.run(session, 'Sum it.');
    const attachments = [await upload(admin, 'right.csv', 'a,b')];
    const { results } = await admin.run(session, 'Sum this.', 'completed', { replace_from: first.id, attachments });
    expect([results[0].result, ran.length]).toEqual(['<data>["right.csv"]</data>', 1]);
    expect(requests.at(-1).text).toContain('1 of order');
    expect(requests.at(-1).text).not.toContain('for scripts');
  });
});

it('a tool is found though a hook wraps the result of the search', async () => {
  const script = model.on('Find.', callTool('find_tools', { query: 'order' }), say('Done.'));
  await admin.run(await admin.newSessionWith('searcher'), script);
  expect(script.requests[1]!.tools.map(({ name }) => name)).toContain('order');
});

describe('a workflow', () => {
  it("does not hand one tool's approval to another in a deploy", async () => {
    const settleWith = (name) => (flow) => flow.tool('settle', name, { amount: 1 }).catch((error) => error.code);
    const runId = await startJob(settleWith('hold'));
    const address = await admin.parked(runId);
    code = settleWith('refund');
    await admin.expect(204, 'post', address, { approved: true });
    expect([(await admin.ended(runId)).run.output, ran]).toEqual(['denied', []]);
  });

  it("has staff's edit checked and redacted, though a step has its tool's name", async () => {
    const runId = await startJob(async (flow) => [
      await flow.tool('refund', 'refund', { amount: 1 }),
      (await flow.approval('hold', { Bug: 1, bug: 2 })).data,
    ]);
    const address = await admin.parked(runId);
    await admin.expect(422, 'post', address, { approved: true, arguments: { amount: 'all' } });
    await admin.expect(204, 'post', address, { approved: true, arguments: { note: `To ${CARD}` } });
    await until('the refund', () => ran.length);
    await admin.expect(204, 'post', await admin.parked(runId), { approved: true, arguments: { amount: 'any' } });
    expect((await admin.ended(runId)).run.output).toEqual(['Refunded.', { amount: 'any' }]);
    expect(ran).toEqual([{ name: 'refund', note: 'To [card ending 1111]' }]);
  });

  it('keeps its results and its output JSON when they are redacted', async () => {
    const runId = await startJob(async (flow) => ({ ...(await flow.step('a', () => ({ a: CARD }))), b: CARD }));
    expect((await admin.ended(runId)).run.output).toEqual({ a: '[card ending 1111]', b: '[card ending 1111]' });
  });

  it("waits on through a handoff of its end user's chat, and its own agent can't hand off", async () => {
    const customer = await server.newEndUser();
    const script = model.on('Draft.', say('Hello.'));
    const run = (flow) => flow.approval('review', {}).then(() => flow.agent('draft', 'support', script));
    const runId = await startJob(run, { end_user: customer.id });
    const address = await admin.parked(runId);
    await admin.expect(204, 'post', `/sessions/${await customer.newSessionWith('support')}/handoff`);
    await admin.expect(409, 'post', `/sessions/${(await admin.get(`/runs/${runId}/status`)).session_id}/handoff`);
    await admin.expect(204, 'post', address, { approved: true });
    expect((await admin.ended(runId)).run.output.text).toBe('Hello.');
    expect(script.requests[0]!.tools.map(({ name }) => name)).not.toContain('hand_off');
  });

  it("starts no more agents once its tenant's budget is spent, and is then not started", async () => {
    await admin.expect(200, 'put', '/tenants/small', { monthly_tokens: 1 });
    const script = model.on('Spend.', say('Spent.'));
    const ask = (flow, name) => flow.agent(name, 'support', script).catch(({ message }) => message);
    const body = { end_user: { id: 'ann', tenant: 'small' } };
    const runId = await startJob(async (flow) => [await ask(flow, 'a'), await ask(flow, 'b')], body);
    expect((await admin.ended(runId)).run.output).toMatchObject([
      { text: 'Spent.' },
      expect.stringContaining('budget_exceeded'),
    ]);
    await admin.expect(429, 'post', '/workflows/job/runs', body);
  });

  it('is exported and erased with its end user, and leaves nothing of theirs in any table', async () => {
    const customer = await server.newEndUser();
    const script = model.on('Draft a marker.', say('A marker.'));
    const run = async (flow) => flow.approval('review', await flow.agent('draft', 'support', script));
    await admin.parked(await startJob(run, { end_user: customer.id, input: { word: 'marker' } }));
    expect(JSON.stringify(await admin.get(`/end-users/${customer.id}/export`))).toContain('A marker.');
    expect(await tablesWith('marker')).toEqual(['runs', 'steps']);
    await admin.expect(204, 'delete', `/end-users/${customer.id}`);
    expect(await tablesWith(`marker|${customer.id}`)).toEqual([]);
  });
});

describe('an account that is deleted', () => {
  it('leaves the workflows that it started', async () => {
    const leaver = await server.newAccount('admin');
    const runId = await startJob((flow) => flow.tool('pay', 'hold', {}), {}, leaver);
    const address = await admin.parked(runId);
    await admin.expect(204, 'delete', `/users/${(await leaver.get('/auth/me')).id}`);
    await admin.expect(204, 'post', address, { approved: true });
    expect((await admin.ended(runId)).run.output).toBe('Held.');
  });

  it('leaves the files that it sent, until their customer is erased', async () => {
    const [leaver, customer] = [await server.newAccount('staff'), await server.newEndUser()];
    const id = await upload(leaver, 'invoice.txt', 'An invoice.');
    const reply = { text: 'Here.', attachments: [id] };
    await leaver.expect(201, 'post', `/sessions/${await customer.newSessionWith('support')}/replies`, reply);
    await admin.expect(204, 'delete', `/users/${(await leaver.get('/auth/me')).id}`);
    await customer.expect(200, 'get', `/files/${id}`);
    await admin.expect(204, 'delete', `/end-users/${customer.id}`);
    expect(await tablesWith('invoice')).toEqual([]);
  });
});

it("a visitor who signs in to a tenant brings their chat to that tenant's staff alone", async () => {
  const visitor = new Client(server, (await server.guest.expect(201, 'post', '/agents/support/visitors')).access_token);
  const session = await visitor.newSessionWith('support');
  const { id } = await admin.ended(await visitor.submit(session, model.on('Hello?', say('Yes.'))));
  await server.newEndUser({ tenant: 'acme', visitor_token: visitor.token });
  const [own, other] = [await server.newAccount('staff', 'acme'), await server.newAccount('staff', 'globex')];
  for (const path of [`/sessions/${session}`, `/runs/${id}/status`]) {
    await own.get(path);
    await other.expect(404, 'get', path);
  }
});

async function tablesWith(pattern: string): Promise<string[]> {
  const database = server.get(Database);
  const found: string[] = [];
  for (const { name } of await database.query<Json>(
    `SELECT tablename AS name FROM pg_tables WHERE schemaname = 'public' ORDER BY 1`,
  ))
    if ((await database.query(`SELECT FROM "${name}" AS t WHERE t::text ~ $1`, [pattern])).length) found.push(name);
  return found;
}
