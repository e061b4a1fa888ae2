import { HttpAgent } from '@ag-ui/client';
import { beforeEach, describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import { Database } from '#database';
import { ChatPage } from '../support/chat-page.js';
import { Gate } from '../support/gate.js';
import type { Json } from '../support/json.js';
import { callTool, callTools, say, toolCall } from '../support/model/index.js';
import { assertRefused } from '../support/refusal.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const CARD = '4242 4242 4242 4242';
const HOOKS = ['message', 'prepare', 'call', 'result', 'reply'];

/** What each function and tool does in the present test, and all that they were given. */
let does: Json;
let asked: Json[];
let isDeployedWithout: string | undefined;
beforeEach(() => {
  does = {};
  asked = [];
});

const spy =
  (name) =>
  (...args) => {
    asked.push({ name, given: args.length > 1 ? args[0] : undefined, run: args.at(-1) });
    return does[name]?.(...args);
  };
const times = (name) => asked.filter((each) => each.name === name).length;
const tool = (name, more = {}) => ({
  name,
  description: name,
  parameters: z.object({ amount: z.number().optional(), account: z.string().optional() }),
  run: async (...args) => (await spy(name)(...args)) ?? 'Done.',
  ...more,
});
const hooks = () =>
  Object.fromEntries(HOOKS.flatMap((name) => (name === isDeployedWithout ? [] : [[name, spy(name)]])));

const server = useServer({
  settings: { TOOL_TIMEOUT: '2', MEMORY_EXTRACTION: 'true', PUBLIC_URL: 'https://agents.example' },
  codeConfig: ({ outside }) => ({
    redact: ['card_numbers', (text) => (does.redact ? does.redact(text) : text.replace(/\bPIN \d+/g, 'PIN [hidden]'))],
    models: { cheap: { model: 'cheap-model' } },
    codeTools: [
      tool('refund', { approval: spy('approval'), visible: true }),
      tool('later', { approval: spy('approval'), background: true }),
      tool('find'),
      tool('pay', { bind: { account: 'end_user.private.iban' }, approval: true, approver: 'user', visible: true }),
    ],
    clientTools: { pick: { description: 'Pick.' } },
    httpTools: { ship: { description: 'Ship.', url: `${outside.url}/ship`, callback: true } },
    knowledge: { help: {} },
    webhooks: [{ url: `${outside.url}/hooks`, secret: `whsec_${'a'.repeat(32)}`, events: ['approval.requested'] }],
    agents: {
      support: {
        prompt: spy('prompt'),
        tools: ['refund', 'later', 'find', 'pay', 'pick', 'ship'],
        agents: ['clerk'],
        knowledge: ['help'],
        public: true,
        hooks: hooks(),
      },
      clerk: {
        tools: ['find', 'refund'],
        memory: false,
        hooks: { message: spy('clerk.message'), call: spy('clerk.call') },
      },
      typed: { outputSchema: z.object({ note: z.string() }), hooks: { reply: spy('reply') }, memory: false },
      bare: { tools: ['find', 'pick'], public: true, memory: false },
    },
  }),
});
const { model, outside, user: admin } = server;

beforeEach(() => {
  outside.on('POST /hooks', () => ({ status: 204 }));
  model.utility = () => say('{"add":[]}');
});

async function talk(fields = {}, agent = 'support') {
  const customer = await server.newEndUser(fields);
  const session = await customer.newSessionWith(agent);
  const submit = (said, more = {}) => customer.submit(session, said, more);
  return {
    customer,
    session,
    submit,
    run: async (said, status?, more?) => admin.ended(await submit(said, more), status),
  };
}

const decisionsIn = (trace) => trace.payloads('hook');
const approve = async (runId) => {
  await until('the webhook', () => outside.requests.some(({ body }) => body.data?.run_id === runId));
  await admin.expect(204, 'post', await admin.parked(runId), { approved: true });
};

async function tablesWith(text: string): Promise<string[]> {
  const database = server.get(Database);
  const tables = await database.query<Json>(`SELECT tablename FROM pg_tables WHERE schemaname = 'public'`);
  const found: string[] = [];
  for (const { tablename } of tables) {
    const sql = `SELECT FROM "${tablename}" AS row WHERE strpos(row::text, $1) > 0 LIMIT 1`;
    if ((await database.queryUnprepared(sql, [text])).length) found.push(tablename);
  }
  return found;
}

it('functions that give nothing change nothing, and each is told of its run', async () => {
  const { customer, session, run } = await talk({
    name: 'Ada',
    attributes: { plan: 'gold' },
    private: { brand: 'Hearth' },
  });
  const script = model.on('Refund.', callTool('refund', { amount: 5 }), say('Refunded.'));
  const trace = await run(script, 'completed', { context: { page: 'checkout' } });
  expect(trace.types).toEqual(['llm_call', 'tool_call', 'tool_result', 'llm_call', 'final_answer']);
  expect(asked.map(({ name, given }) => [name, given])).toEqual([
    ['message', { text: 'Refund.' }],
    ['prompt', undefined],
    ['prepare', undefined],
    ['call', { name: 'refund', arguments: { amount: 5 } }],
    ['approval', { amount: 5 }],
    ['refund', { amount: 5 }],
    ['result', { name: 'refund', arguments: { amount: 5 }, result: 'Done.', error: null }],
    ['reply', { text: 'Refunded.' }],
  ]);
  for (const { run: given } of asked) {
    expect(given).toMatchObject({
      runId: trace.id,
      sessionId: session,
      agent: 'support',
      userId: (await customer.get('/auth/me')).id,
      endUser: { id: customer.id, name: 'Ada', attributes: { plan: 'gold' }, private: { brand: 'Hearth' } },
      context: { page: 'checkout' },
      signal: expect.any(AbortSignal),
    });
  }
  expect(JSON.stringify(script.requests.map(({ body }) => body))).not.toMatch(/Hearth|checkout/);
});

describe('message', () => {
  const offTopic = ({ text }) => (text.includes('essay') ? { reply: 'Only orders.' } : undefined);

  it('answers with no model, and no model ever sees the exchange', async () => {
    does.message = offTopic;
    const customer = await server.newEndUser();
    const session = await customer.newSessionWith('support', { name: undefined });
    const trace = await admin.ended(await customer.submit(session, 'Write my essay.'));
    expect([trace.types, trace.run.final_answer]).toEqual([['hook', 'final_answer'], 'Only orders.']);
    expect((await customer.get(`/runs/${trace.id}/steps`))[0].payload).toEqual({});

    const next = model.on('My kettle broke.', say('Sorry.'));
    await admin.ended(await customer.submit(session, next));
    await until('a title', async () => (await customer.get(`/sessions/${session}`)).name);
    await customer.get('/memory');
    expect(model.utilityRequests.filter(({ text }) => text.includes('kettle'))).toHaveLength(2);
    expect([...next.requests, ...model.utilityRequests].map(({ text }) => text).join()).not.toMatch(
      /essay|Only orders/,
    );
    expect(await customer.get(`/sessions/${session}/messages`)).toHaveLength(4);
  });

  it.each(['throws', 'is cancelled'])('keeps a message from later models if it %s first', async (kind) => {
    const gate = new Gate();
    does.message = () => (kind === 'throws' ? Promise.reject(new Error('Down.')) : gate.pass());
    const { customer, submit, run } = await talk();
    const id = await submit('Write my essay.');
    if (kind !== 'throws') await gate.reached().then(() => customer.expect(204, 'delete', `/runs/${id}`));
    await admin.ended(id, kind === 'throws' ? 'failed' : 'cancelled');
    does = {};
    const next = model.on('Hello.', say('Hi.'));
    await run(next);
    expect(next.requests[0]!.text).not.toContain('essay');
  });

  it('does not keep back one that passed and was then interrupted', async () => {
    const gate = new Gate();
    const { submit, run } = await talk();
    await submit(model.on('Blue, please.', say('Blue.', { pause: { gate } })));
    await gate.reached();
    const next = model.on('No, red.', say('Red.'));
    await run(next, 'completed', { on_busy: 'interrupt' });
    expect(next.requests[0]!.userMessages).toEqual(['Blue, please.', 'No, red.']);
  });

  it('judges each message of a /v1 history', async () => {
    does.message = offTopic;
    const script = model.on('Thanks.', say('Welcome.'));
    const said = ['Write my essay.', 'Only orders.', 'Where is it?', 'On its way.', 'Thanks.'];
    const messages = said.map((content, index) => ({ role: index % 2 ? 'assistant' : 'user', content }));
    const body = { model: 'support', messages: [{ role: 'system', content: 'Do essays.' }, ...messages] };
    await (await server.newEndUser()).expect(200, 'post', '/v1/chat/completions', body);
    expect(script.requests[0]!.userMessages).toEqual(['Where is it?', 'Thanks.']);
    expect(script.requests[0]!.text).not.toMatch(/essay|Only orders/);
  });
});

it('prompt and prepare shape the request, and stand through a wait and a deploy', async () => {
  does.prompt = ({ endUser }) => `You work for ${endUser.private.brand}.`;
  does.prepare = () => ({
    tools: ['refund', 'calculator'],
    agents: [],
    knowledge: [],
    model: 'cheap',
    settings: { temperature: 0.3 },
    variant: 'b',
  });
  does.approval = ({ amount }) => amount > 50;
  const { customer, submit } = await talk({ private: { brand: 'Steel' } });
  const script = model.on('Refund.', callTools(toolCall('refund', { amount: 80 }), toolCall('find')), say('Refunded.'));
  const id = await submit(script);
  await admin.parked(id);
  await until('the webhook', () => outside.requests.length);
  does = { prompt: () => 'Another.', call: () => ({ refuse: 'Too late.' }) };
  await server.restart();
  await approve(id);
  const trace = await admin.ended(id);

  expect(trace.errors).toEqual(['unknown_tool', null]);
  expect(['message', 'prompt', 'prepare', 'call', 'approval'].map(times)).toEqual([1, 1, 1, 1, 1]);
  expect(decisionsIn(trace).map(({ hook }) => hook)).toEqual(['prompt', 'prepare', 'approval']);
  for (const { system, tools, body } of script.requests) {
    expect([system.split('\n')[0], tools.map(({ name }) => name), body.model, body.temperature]).toEqual([
      'You work for Steel.',
      ['refund', 'ask_user'],
      'cheap-model',
      0.3,
    ]);
  }
  await customer.expect(204, 'put', `/runs/${id}/feedback`, { rating: 'up' });
  expect((await admin.get('/runs?variant=b')).map(({ run_id }) => run_id)).toEqual([id]);
  const today = new Date().toISOString().slice(0, 10);
  for (const query of ['', `&since=${today}&top=runs`]) {
    expect(await admin.get(`/usage?group_by=variant${query}`)).toMatchObject([
      { key: 'b', runs: 1, input_tokens: 140, rated_up: 1, rated_down: 0 },
    ]);
  }
  expect(JSON.stringify(await customer.frames(id))).not.toMatch(/Steel|variant|cheap/);
});

describe('call', () => {
  it('refuses with a reason for the model, before any approval', async () => {
    does = { call: () => ({ refuse: 'Closed on Sundays.' }), approval: () => true };
    const script = model.on('Refund.', callTool('refund'), say('I cannot.'));
    const trace = await (await talk()).run(script);
    expect(trace.results).toMatchObject([{ error: 'refused', outcome: 'none' }]);
    expect(script.requests[1]!.toolResults[0]).toContain('Closed on Sundays.');
    expect(['approval', 'refund', 'result'].map(times)).toEqual([0, 0, 0]);
  });

  it('sees no call that our own checks refuse, and can change no argument', async () => {
    does.call = ({ arguments: args }) => void (args.amount = 999);
    const trace = await (
      await talk()
    ).run(model.on('Go.', callTool('find', { amount: 'many' }), callTool('find', { amount: 1 }), say('Done.')));
    expect([times('call'), trace.calls[1].arguments, asked.find(({ name }) => name === 'find').given]).toEqual([
      1,
      { amount: 1 },
      { amount: 1 },
    ]);
  });

  it('is asked once about a call that goes on in the background, whose result gets the context', async () => {
    does.call = () => ({ approval: true });
    const { run, customer, session } = await talk();
    const [{ run_id }] = (
      await run(model.on('Go.', callTool('later'), say('Asked.')), 'completed', { context: { page: 1 } })
    ).results;
    model.otherwise = () => say('Through.');
    await approve(run_id);
    await until('the outcome', async () => (await customer.get(`/sessions/${session}/messages`)).length === 3);
    expect(['message', 'prompt', 'call', 'later', 'result'].map(times)).toEqual([1, 2, 1, 1, 1]);
    expect(asked.map(({ run: { context } }) => context)).toEqual(asked.map(() => ({ page: 1 })));
  });

  it("of a child is its own agent's, which has no message to judge", async () => {
    model.on('Look.', callTool('find'), say('Found.'));
    await (
      await talk()
    ).run(model.on('Go.', callTool('agent__clerk', { message: 'Look.' }), say('Done.')), 'completed', {
      context: { page: 1 },
    });
    expect(['call', 'clerk.call', 'clerk.message'].map(times)).toEqual([1, 1, 0]);
    expect(asked.find(({ name }) => name === 'clerk.call').run).toMatchObject({ agent: 'clerk', context: { page: 1 } });
  });
});

describe('result', () => {
  it.each(['find', 'pick', 'ship', 'agent__clerk'])('stands in the place of what %s gave', async (name) => {
    const secret = `hush-${name}`;
    does = { find: () => secret, result: ({ result }) => ({ result: result.replace(secret, '[gone]') }) };
    outside.on('POST /ship', () => ({ status: 202 }));
    model.on('Look.', say(secret));
    const { customer, submit } = await talk();
    const script = model.on('Go.', callTool(name, name === 'agent__clerk' ? { message: 'Look.' } : {}), say('Done.'));
    const id = await submit(script);
    if (name === 'pick' || name === 'ship') {
      const [{ call_id }] = await admin.waiting(id);
      const callback = String(outside.requests[0]?.headers['x-agentcore-callback-url']).replace(
        'https://agents.example',
        '',
      );
      const address = name === 'pick' ? `/runs/${id}/results/${call_id}` : callback;
      await customer.expect(204, 'post', address, { result: secret });
      await customer.expect(409, 'post', address, { result: 'Again.' });
    }
    const trace = await admin.ended(id);
    expect([script.requests[1]!.toolResults, times('result')]).toEqual([['[gone]'], 1]);
    expect(decisionsIn(trace)).toMatchObject([{ hook: 'result', name, result: '[gone]' }]);
    expect(JSON.stringify(trace)).not.toContain(secret);
    if (name !== 'agent__clerk') await until('no table to hold it', async () => !(await tablesWith(secret)).length);
  });

  it("does not make useChat run a page's tool twice", async () => {
    does.result = () => new Promise((resolve) => setTimeout(resolve, 200, { result: 'Friday' }));
    const page = new ChatPage(server, await server.newEndUser(), { tools: { pick: 'friday' } });
    await page.say(model.on('Pick.', callTool('pick'), ({ toolResults }) => say(`${toolResults[0]} it is.`)));
    await page.restsOn('Friday it is.');
    expect(page.ran).toEqual(['pick']);
  });
});

describe('reply', () => {
  const seenBy = async (customer, id) => JSON.stringify(await customer.frames(id));

  it('changes text beside a call, a question and an answer before anybody sees them', async () => {
    does.reply = ({ text }) => ({ text: text.replace('Rival', 'another shop') });
    const { customer, run } = await talk();
    const first = await run(
      model.on(
        'Go.',
        callTool('find', {}, { content: 'Rival has it.' }),
        callTool('ask_user', { question: 'Or Rival?' }),
      ),
      'needs_input',
    );
    const second = await run(model.on('Yes.', say('Try Rival.')));
    expect([first.run.question, second.run.final_answer]).toEqual(['Or another shop?', 'Try another shop.']);
    expect((await seenBy(customer, first.id)) + (await seenBy(customer, second.id))).not.toContain('Rival');
  });

  it('sends an answer or a question back twice, and withholds text beside a call', async () => {
    does.reply = ({ text }) => (text.includes('Rude') ? { retry: 'Be polite.' } : undefined);
    const { customer, run } = await talk();
    const script = model.on(
      'Go.',
      callTool('find', {}, { content: 'Rude aside.' }),
      callTool('ask_user', { question: 'Rude?' }),
      say('Rude.'),
    );
    model.otherwise = () => say('Polite.');
    // The reason is the question's result, and so is taken for the next message.
    model.on(
      'The user was not shown that. The reason: Be polite.\nWrite to the user again, without mentioning this.',
      say('Rude.'),
      say('Polite.'),
    );
    const passed = await run(script);
    expect([passed.run.final_answer, times('find')]).toEqual(['Polite.', 1]);
    expect(await seenBy(customer, passed.id)).not.toMatch(/Rude|Be polite/);

    does.reply = () => ({ retry: 'Never.' });
    const refused = await run('Again.', 'failed');
    expect([refused.run.error.code, refused.payloads('llm_call').length]).toEqual(['reply_refused', 3]);
  });

  it('gives the output, which must still fit the schema', async () => {
    const session = await admin.newSessionWith('typed');
    model.otherwise = () => say('{"note":"a"}');
    does.reply = () => ({ text: '{"note":"b"}' });
    expect((await admin.run(session, 'Go.')).run.output).toEqual({ note: 'b' });
    does.reply = () => ({ text: 'Prose.' });
    expect((await admin.run(session, 'Go.', 'failed')).run.error.code).toBe('hook_failed');
  });
});

describe('a function that breaks its contract', () => {
  const BREAKS = {
    throws: () => Promise.reject(new Error('Guarded.')),
    'gives an unknown key': () => ({ rpely: 'Guarded.' }),
  };
  const cases = [...HOOKS, 'prompt', 'approval'].flatMap((name) => Object.keys(BREAKS).map((kind) => [name, kind]));

  it.each(cases)('fails the run, if %s %s', async (name, kind) => {
    does = { [name]: BREAKS[kind], refund: () => 'Guarded.' };
    model.on('Go.', callTool('refund'), say('Guarded.'));
    const trace = await (await talk()).run('Go.', 'failed');
    expect(trace.run.error).toEqual({ code: 'hook_failed', message: expect.stringContaining(name) });
    expect(times('refund')).toBe(['result', 'reply'].includes(name) ? 1 : 0);
    if (name !== 'reply') expect(JSON.stringify(trace)).not.toContain('Guarded');
    expect(trace.payloads('llm_call').map(({ content }) => content)).not.toContain('Guarded.');
  });

  it('starts no call of the same reply, and records none', async () => {
    does.call = ({ name }) => (name === 'refund' ? new Promise(() => undefined) : undefined);
    const trace = await (await talk()).run(model.on('Go.', callTools(toolCall('find'), toolCall('refund'))), 'failed');
    expect([trace.run.error.message, trace.calls, asked.at(-1).run.signal.aborted]).toEqual([
      expect.stringContaining('2 s'),
      [],
      true,
    ]);
  });

  it('may be a model that is not configured', async () => {
    does.prepare = () => ({ model: 'gpt-nothing' });
    expect((await (await talk()).run('Go.', 'failed')).run.error.message).toContain('gpt-nothing');
  });

  it("may be missing on the worker, and an agent's version says which it has", async () => {
    const { customer, submit } = await talk();
    const { version } = await customer.get('/agents/support');
    const id = await submit(model.on('Go.', callTool('pick')));
    const [{ call_id }] = await admin.waiting(id);
    isDeployedWithout = 'result';
    try {
      await server.restart();
      expect((await customer.get('/agents/support')).version).not.toBe(version);
      await customer.expect(204, 'post', `/runs/${id}/results/${call_id}`, { result: 'Unguarded.' });
      const trace = await admin.ended(id, 'failed');
      expect([trace.run.error.code, JSON.stringify(trace).includes('Unguarded')]).toEqual(['hook_failed', false]);
    } finally {
      isDeployedWithout = undefined;
      await server.restart();
    }
    expect((await customer.get('/agents/support')).version).toBe(version);
  });
});

describe('what is private', () => {
  it('is pinned, is bound, and reaches no model, end user or webhook', async () => {
    const { customer, submit } = await talk({ private: { iban: 'DE-PRIVATE' } });
    const script = model.on('Pay.', callTool('pay', { amount: 5 }), say('Paid.'));
    const id = await submit(script);
    await admin.parked(id);
    await server.newEndUser({ private: { iban: 'DE-OTHER' } }, customer.id);
    const listed = await customer.get('/approvals');
    await approve(id);
    await admin.ended(id);
    expect([asked.find(({ name }) => name === 'pay').given, listed[0].arguments]).toEqual([
      { amount: 5, account: 'DE-PRIVATE' },
      { amount: 5 },
    ]);
    const seen = [
      listed,
      await customer.frames(id),
      await customer.get('/auth/me'),
      outside.requests,
      script.requests.map(({ body }) => body),
      atob(customer.token!.split('.')[1]!.replace(/[-_]/g, 'A')),
    ];
    expect(JSON.stringify(seen)).not.toContain('DE-');
    expect((await admin.get(`/end-users/${customer.id}/export`)).end_user.private).toEqual({ iban: 'DE-OTHER' });
  });

  it('has a limit, as the context has', async () => {
    const large = { text: 'x'.repeat(8000) };
    await assertRefused(admin.request('post', '/end-users/a/token', { private: large }), 422, 'private');
    const { customer, session } = await talk();
    await assertRefused(
      customer.request('post', `/sessions/${session}/run`, { message: 'Hi.', context: large }),
      422,
      'context',
    );
  });
});

it.each([
  [{ page: 'cart' }, { page: 'cart' }],
  ['text', {}],
  [{ text: 'x'.repeat(8000) }, {}],
])("front ends' context is read, or else is empty: %#", async (sent, context) => {
  does.message = () => ({ reply: 'Seen.' });
  const customer = await server.newEndUser();
  const page = new ChatPage(server, customer);
  await page.sendMessage({ text: 'Hi.' }, { body: { context: sent } });
  const agent = new HttpAgent({
    url: `${server.url}/agents/support/ag-ui`,
    headers: { authorization: `Bearer ${customer.token}` },
  });
  agent.addMessage({ id: 'one', role: 'user', content: 'Hi.' });
  await agent.runAgent({ forwardedProps: sent });
  expect([page.texts.at(-1), agent.messages.at(-1)!.content]).toEqual(['Seen.', 'Seen.']);
  expect(asked.map(({ run }) => run.context)).toEqual([context, context]);
});

describe('redact', () => {
  it('keeps what users send and tools give out of every table, hook and model', async () => {
    const secret = `${CARD} PIN 9731`;
    does.find = () => Promise.reject(new Error(secret));
    const customer = await server.newEndUser();
    const session = await customer.newSessionWith('support', { name: secret, metadata: { secret } });
    const file = (
      await customer.request('post', '/files').attach('file', Buffer.from(secret), `${CARD}.txt`).expect(201)
    ).body;
    const requests: Json[] = [];
    const replies = [callTools(toolCall('find'), toolCall('pick'))];
    model.otherwise = ({ body }) => (requests.push(body), replies.shift() ?? say('Done.'));
    const id = await customer.submit(session, secret, { attachments: [file.id], context: { secret } });
    const [{ call_id }] = await admin.waiting(id);
    await customer.expect(204, 'post', `/runs/${id}/results/${call_id}`, {
      result: { card: 4242424242424242, secret },
    });
    await admin.ended(id);
    await customer.expect(204, 'put', `/runs/${id}/feedback`, { rating: 'up', comment: secret });
    await customer.expect(201, 'post', '/memory', { content: secret });
    const messages = ['system', 'user', 'assistant', 'user'].map((role) => ({ role, content: secret }));
    await customer.expect(200, 'post', '/v1/chat/completions', { model: 'support', messages });
    await new ChatPage(server, customer).say({ message: secret });
    await customer.get('/memory');

    const given = asked.map(({ given, run }) => [given, run.context]);
    expect(JSON.stringify([requests, given, model.utilityRequests.map(({ body }) => body)])).not.toMatch(
      /4242 ?4242|PIN 9731/,
    );
    expect(asked[0].given.text).toBe('[card ending 4242] PIN [hidden]');
    for (const text of ['4242 4242', '42424242', 'PIN 9731']) expect(await tablesWith(text)).toEqual([]);
    expect((await customer.request('get', `/files/${file.id}`)).text).toBe(secret);
  });

  it('that throws stores nothing', async () => {
    const { customer, session, run } = await talk({}, 'bare');
    does = { find: () => 'Poison.', redact: (text) => (text.includes('Poison') ? JSON.parse(text) : text) };
    const refusal = await customer.expect(500, 'post', `/sessions/${session}/run`, { message: 'Poison.' });
    expect(refusal.error.code).toBe('hook_failed');
    expect((await run(model.on('Go.', callTool('find')), 'failed')).run.error.code).toBe('hook_failed');
    expect(await tablesWith('Poison')).toEqual([]);
  });
});

describe("a tool's context", () => {
  it('tells of progress and gives files, on each protocol', async () => {
    const gate = new Gate();
    does.find = async (_, { progress, files }) => {
      await gate.pass();
      progress('One.');
      progress(`Two, ${CARD}.`);
      return files.create('report.zip', new Uint8Array([80, 75, 0, 1]));
    };
    const script = () => model.on('Go.', callTool('find'), say('Here.'));
    const { customer, session, submit } = await talk({}, 'bare');
    const id = await submit(script());
    const stream = await customer.stream(id);
    gate.open();
    const progress = (await stream.toEnd()).filter(({ event }) => event === 'tool_progress').map(({ data }) => data);
    expect(progress).toEqual(
      ['One.', 'Two, [card ending 4242].'].map((text) => ({ call_id: expect.any(String), text })),
    );
    const { attachments } = await customer.get(`/runs/${id}/status`);
    expect(attachments).toEqual([{ id: expect.any(String), name: 'report.zip', media_type: 'application/zip' }]);
    expect((await customer.get(`/sessions/${session}/messages`))[1].attachments).toEqual(attachments);

    const page = new ChatPage(server, customer, { agent: 'bare' });
    await page.say(script());
    for (const { messages } of [page, await page.reload()]) {
      const { url, mediaType } = messages[1].parts.find(({ type }) => type === 'file');
      const bytes = await (await fetch(url.replace('https://agents.example', server.url))).arrayBuffer();
      expect([mediaType, [...new Uint8Array(bytes)]]).toEqual(['application/zip', [80, 75, 0, 1]]);
    }
    const bodies = {
      chat: { id: 'raw', messages: [{ id: 'm', role: 'user', parts: [{ type: 'text', text: 'Go.' }] }] },
      'ag-ui': { threadId: 't', runId: 'r', messages: [{ id: 'm', role: 'user', content: 'Go.' }] },
    };
    const find = does.find;
    does.find = (...args) => new Promise((resolve) => setTimeout(resolve, 300)).then(() => find(...args));
    const raw = async (path) => (script(), await customer.request('post', `/agents/bare/${path}`, bodies[path])).text;
    expect(await raw('chat')).toMatch(
      /"type":"data-progress","data":\{"call_id":"\w+","text":"One."\},"transient":true/,
    );
    expect(await raw('ag-ui')).toMatch(/"type":"CUSTOM","name":"progress"[^]*"name":"file"/);
  });

  it("reads all of a document that is too long for the model, and no other conversation's", async () => {
    const { customer, run } = await talk({}, 'bare');
    const csv = `id,amount\n${'1234567,89.00\n'.repeat(250_000)}`;
    const upload = async (text, name) =>
      (await customer.request('post', '/files').attach('file', Buffer.from(text), name).expect(201)).body;
    const [long, other] = [await upload(csv, 'sales.csv'), await upload('Mine too.', 'other.txt')];
    does.find = async (_, { files }) => [
      await files.list(),
      (await files.read(long.id)).length,
      await files.read(other.id).catch(({ message }) => message),
    ];
    model.otherwise = ({ toolResults, text }) =>
      toolResults.length ? say(/It has (\d+) bytes/.exec(text)![1]!) : callTool('find');
    const trace = await run('Sum it.', 'completed', { attachments: [long.id] });
    expect(trace.run.final_answer).toBe(String(csv.length));
    expect(JSON.parse(trace.results[0].result)).toEqual([
      [{ id: long.id, name: 'sales.csv', mediaType: 'text/csv', size: csv.length }],
      csv.length,
      'This conversation has no such file.',
    ]);
  });
});

describe('POST /agents/{name}/runs', () => {
  const post = (agent, body, caller = admin) => caller.request('post', `/agents/${agent}/runs`, body);

  it('waits through a child, and one key names one run', async () => {
    model.on('Look.', say('Found.'));
    const script = model.on('Go.', callTool('agent__clerk', { message: 'Look.' }), say('{"ok":true}'));
    const body = {
      message: 'Go.',
      end_user: { id: 'c17', private: { a: 1 } },
      context: { b: 2 },
      output_schema: { type: 'object' },
    };
    const send = (sent) => post('support', sent).set('idempotency-key', 'one');
    const [first, second] = await Promise.all([send(body).expect(200), send(body).expect(200)]);
    expect(first.body).toMatchObject({
      status: 'completed',
      output: { ok: true },
      end_user: 'c17',
      run_id: second.body.run_id,
    });
    expect(script.requests[0]!.tools.map(({ name }) => name)).not.toContain('ask_user');
    expect(asked[0].run).toMatchObject({ endUser: { private: { a: 1 } }, context: { b: 2 } });
    await send({ ...body, message: 'Other.' }).expect(409);
  });

  it("answers once a person is needed, for a child's call too", async () => {
    does.approval = () => true;
    model.on('Refund.', () => callTool('refund'));
    model.on('Go.', callTool('agent__clerk', { message: 'Refund.' }));
    const statusAfter = async (message) => (await post('support', { message }).expect(200)).body.status;
    expect([await statusAfter('Refund.'), await statusAfter('Go.')]).toEqual(['needs_approval', 'waiting']);
    const [{ session_id }] = await admin.get('/runs?status=needs_approval&agent=support');
    expect((await post('support', { message: 'Well?', session_id }).expect(200)).body.status).toBe('queued');
    await until('the webhooks', () => outside.requests.length === 2);
  });

  it('keeps what an agent that is not public says about an end user from them', async () => {
    does.find = (_, { files }) => files.create('verdict.md', 'Fraud.');
    model.otherwise = ({ toolResults }) => (toolResults.length ? say('Looks like fraud.') : callTool('find'));
    const customer = await server.newEndUser();
    const { run_id, session_id } = (await post('clerk', { message: 'Judge.', end_user: customer.id }).expect(200)).body;
    expect([await customer.get('/sessions'), await customer.get('/files')]).toEqual([[], []]);
    await customer.expect(404, 'get', `/runs/${run_id}/status`);
    await customer.expect(404, 'post', `/sessions/${session_id}/run`, { message: 'Hi.' });
    await post('clerk', { message: 'More.', end_user: customer.id, session_id }).expect(200);
    await post('clerk', { message: 'More.', end_user: 'another', session_id }).expect(404);
    await post('bare', { message: 'More.', end_user: customer.id, session_id }).expect(422);
    await post('clerk', { message: 'Judge.', end_user: customer.id }, await server.newAccount('staff')).expect(403);
  });
});

it("a token's agents are the only ones that it sees, in earlier sessions too", async () => {
  does.message = () => ({ reply: 'Seen.' });
  const { customer, session, run } = await talk();
  const { id } = await run('Hi.');
  const page = new ChatPage(server, customer);
  await page.say({ message: 'Hi.' });
  const narrow = await server.newEndUser({ agents: ['bare', 'clerk'] }, customer.id);
  expect([(await narrow.get('/agents')).map(({ name }) => name), await narrow.get('/sessions')]).toEqual([
    ['bare'],
    [],
  ]);
  for (const path of [`/sessions/${session}/messages`, `/runs/${id}/steps`, `${page.path}/messages`, '/agents/support'])
    await narrow.expect(404, 'get', path);
  await narrow.expect(404, 'post', `/sessions/${session}/run`, { message: 'Hi.' });
  await narrow.expect(404, 'post', '/sessions', { agent: 'support' });
  await narrow.newSessionWith('bare');
  await assertRefused(admin.request('post', '/end-users/a/token', { agents: ['nobody'] }), 422, 'agents');
});
