import { beforeEach, describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import { Database } from '#database';
import { Visitors } from '#sessions';
import { Client } from '../support/client.js';
import { Gate } from '../support/gate.js';
import { callTool, say } from '../support/model/index.js';
import { assertRefused } from '../support/refusal.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const refunds: unknown[] = [];
const server = useServer({
  codeConfig: ({ outside }) => ({
    codeTools: [
      {
        name: 'refund',
        description: 'Refund.',
        parameters: z.object({ amount: z.number(), customer: z.string() }),
        bind: { customer: 'end_user.id' },
        approval: true,
        run: (args) => (refunds.push(args), 'Refunded.'),
      },
    ],
    webhooks: [
      {
        url: `${outside.url}/hooks`,
        secret: `whsec_${'a'.repeat(32)}`,
        events: ['handoff.requested', 'message.created'],
      },
    ],
    agents: {
      support: {
        public: true,
        handoff: true,
        tools: ['refund'],
        hooks: {
          message: ({ text }) => (text === 'A lawyer!' ? { handoff: 'Legal', reply: 'One moment.' } : undefined),
        },
      },
      shop: { public: true, visitors: true, dailyTokens: 100_000, onBusy: 'steer' },
    },
  }),
});
const { guest, user: admin, model, outside } = server;
beforeEach(() => void outside.on('POST /hooks', () => ({})));

/** As staff see it. */
const ask = async (customer, id, said) => admin.ended(await customer.submit(id, said));

async function conversation(agent = 'support', fields = {}) {
  const customer = await server.newEndUser();
  const id = await customer.newSessionWith(agent, fields);
  const said = async () =>
    (await customer.get(`/sessions/${id}/messages`)).map(({ author, content }) => [author, content]);
  return { customer, id, path: `/sessions/${id}`, said };
}

/** A run whose reply is held half written. */
async function underWay(customer, id, ...later) {
  const gate = new Gate();
  const script = model.on(
    'Send it to Paris.',
    say('Off to Paris.', { pieceLength: 4, pause: { gate, after: 1 } }),
    ...later,
  );
  const runId = await customer.submit(id, script);
  await gate.reached();
  return { gate, runId, script };
}

describe('a handoff', () => {
  it('by the agent queues the conversation, with a reason that only staff see', async () => {
    const { customer, id, path } = await conversation('support', { chat_id: 'mail-17' });
    const script = model.on('A person!', callTool('hand_off', { reason: 'Seems cross' }), say('I will fetch one.'));
    expect((await ask(customer, id, script)).run.final_answer).toBe('I will fetch one.');
    expect((await admin.get('/sessions?mode=human')).find((each) => each.id === id)).toMatchObject({
      mode: 'human',
      handoff_reason: 'Seems cross',
      waiting_since: expect.any(String),
    });
    expect(JSON.stringify(await customer.get(path))).not.toContain('Seems cross');
    const hook = await until('the webhook', () =>
      outside.requests.find((each) => JSON.stringify(each.body).includes(id)),
    );
    expect(hook.body).toMatchObject({ type: 'handoff.requested', data: { chat_id: 'mail-17' } });
  });

  it('by a hook asks no model, and later messages get no answer', async () => {
    const { customer, id, said } = await conversation();
    await ask(customer, id, 'A lawyer!');
    const { run, types } = await ask(customer, id, 'Hello?');
    expect([run.final_answer, types.includes('llm_call')]).toEqual([null, false]);
    expect(await said()).toEqual([
      ['user', 'A lawyer!'],
      ['agent', 'One moment.'],
      ['user', 'Hello?'],
    ]);
  });

  it('by staff cancels the run under way, and leaves a queued message unanswered', async () => {
    const { customer, id, path } = await conversation();
    const { gate, runId } = await underWay(customer, id);
    const queued = await customer.submit(id, 'And quickly.', { on_busy: 'queue' });
    await admin.expect(204, 'post', `${path}/handoff`);
    gate.open();
    await admin.ended(runId, 'cancelled');
    expect((await admin.ended(queued)).run.final_answer).toBeNull();
    expect((await admin.get(path)).assignee).toBe((await admin.get('/auth/me')).id);
  });

  it('queues the longest wait first, and answered conversations last', async () => {
    const [answered, first, second] = [await conversation(), await conversation(), await conversation()];
    for (const { customer, id } of [answered, first, second]) await ask(customer, id, 'A lawyer!');
    await admin.expect(201, 'post', `${answered.path}/replies`, { text: 'Speaking.' });
    const ids = [first.id, second.id, answered.id];
    const queue = (await admin.pages('/sessions?mode=human&limit=2')).flat().map(({ id }) => id);
    expect(queue.filter((id) => ids.includes(id))).toEqual(ids);
  });
});

describe("staff's reply", () => {
  it('takes the conversation, arrives live and once, and bears a name but no email', async () => {
    const staff = await server.newAccount('staff');
    const { email } = await staff.expect(200, 'patch', '/auth/me', { username: 'Grace' });
    const { customer, id, path, said } = await conversation();
    const events = await customer.events(id);
    const send = (text) => staff.request('post', `${path}/replies`, { text }).set('Idempotency-Key', 'once');
    const { body: message } = await send('Hello.').expect(201);
    expect(message).toMatchObject({ role: 'assistant', author: 'staff', author_name: 'Grace', content: 'Hello.' });
    expect((await send('Hello.').expect(201)).body).toEqual(message);
    await assertRefused(send('Other.'), 409);
    expect((await events.sees('message')).data).toEqual(message);
    expect((await events.sees('mode')).data).toMatchObject({ mode: 'human' });
    expect(JSON.stringify([events.close(), await customer.get(path)])).not.toContain(email);
    expect(await said()).toEqual([['staff', 'Hello.']]);
  });

  it('is a source that the model reads after a release', async () => {
    const { customer, id, path } = await conversation();
    await admin.expect(201, 'post', `${path}/replies`, { text: 'Your voucher is VCH-48213.' });
    await admin.expect(204, 'post', `${path}/release`);
    const script = model.on('Which voucher?', say('It is VCH-48213.'));
    const trace = await ask(customer, id, script);
    expect(JSON.stringify(script.requests[0])).toContain('VCH-48213');
    expect(JSON.stringify(trace.steps.at(-1)!.payload.provenance)).toContain('"staff"');
  });

  it('needs words or a file, and an agent', async () => {
    await assertRefused(admin.request('post', `${(await conversation()).path}/replies`, { text: '' }), 422, 'text');
    await assertRefused(admin.request('post', `/sessions/${await admin.newSession()}/replies`, { text: 'Hi.' }), 409);
  });
});

describe('a steering message', () => {
  it('joins the run under way, whose overtaken reply stays', async () => {
    const { customer, id, said } = await conversation('shop');
    const { gate, runId, script } = await underWay(customer, id);
    const correction = model.on('No, Rome.', say('Off to Rome.'));
    expect(await customer.submit(id, correction)).toBe(runId);
    gate.open();
    expect((await admin.ended(runId)).payloads('user_message')).toMatchObject([{ content: correction.message }]);
    expect(await said()).toEqual([
      ['user', script.message],
      ['agent', 'Off to Paris.'],
      ['user', correction.message],
      ['agent', 'Off to Rome.'],
    ]);
  });

  it('becomes a run of its own if the run is cancelled before reading it', async () => {
    const { customer, id, said } = await conversation('shop');
    const { gate, runId } = await underWay(customer, id);
    const correction = model.on('No, Rome.', say('Off to Rome.'));
    await customer.submit(id, correction);
    await customer.request('delete', `/runs/${runId}`);
    await admin.ended(runId, 'cancelled');
    gate.open();
    await until('an answer', async () => (await said()).at(-1)[1] === 'Off to Rome.');
    expect((await said()).filter(([, content]) => content === correction.message)).toHaveLength(1);
  });
});

it("staff's edit of a call is what runs, unless it breaks the schema or a bound value", async () => {
  const { customer, id } = await conversation();
  const runId = await customer.submit(id, model.on('Refund 80.', callTool('refund', { amount: 80 }), say('Done.')));
  const address = await admin.parked(runId);
  const edit = (changes) =>
    admin.request('post', address, { approved: true, arguments: { customer: customer.id, ...changes } });
  await assertRefused(edit({ amount: 'sixty' }), 422);
  await assertRefused(edit({ amount: 60, customer: 'another' }), 422);
  expect((await edit({ amount: 60 })).status).toBeLessThan(300);
  expect((await admin.ended(runId)).payloads('approval')).toMatchObject([{ arguments: { amount: 60 } }]);
  expect(refunds).toEqual([{ amount: 60, customer: customer.id }]);
});

describe('a visitor', () => {
  const arrive = async () =>
    new Client(server, (await guest.expect(201, 'post', '/agents/shop/visitors')).access_token);

  it('reaches only the agent that takes visitors', async () => {
    await guest.expect(404, 'post', '/agents/support/visitors');
    expect((await (await arrive()).get('/agents')).map(({ name }) => name)).toEqual(['shop']);
  });

  it('brings their chats along when they sign in, and their token ends', async () => {
    const visitor = await arrive();
    const id = await visitor.newSessionWith('shop');
    await ask(visitor, id, model.on('Hi.', say('Hello.')));
    const customer = await server.newEndUser({ visitor_token: visitor.token });
    expect(await customer.get(`/sessions/${id}/messages`)).toHaveLength(2);
    await visitor.expect(401, 'get', '/sessions');
    for (const visitor_token of [visitor.token, customer.token, 'nonsense'])
      await assertRefused(admin.request('post', '/end-users/ada/token', { visitor_token }), 422, 'visitor_token');
  });

  it('is erased after 30 idle days', async () => {
    const [idle, recent] = [await arrive(), await arrive()];
    const age = "UPDATE users SET created_at = now() - interval '31 days' WHERE id = $1";
    await server.get(Database).query(age, [(await idle.get('/auth/me')).id]);
    await server.get(Visitors).eraseIdle(new AbortController().signal);
    await idle.expect(401, 'get', '/sessions');
    await recent.get('/sessions');
  });
});
