import { describe, expect, it } from '@jest/globals';
import { Client } from '../support/client.js';
import { Gate } from '../support/gate.js';
import { callTool, say } from '../support/model/index.js';
import { assertRefused } from '../support/refusal.js';
import { until } from '../support/until.js';
import { usePeople } from '../support/use-people.js';

const { server, admin, model, ran, conversation, underWay } = usePeople();
const queued = async (id) => (await admin.pages('/sessions?mode=human')).flat().find((each) => each.id === id);

describe('a handoff', () => {
  it('by the agent holds from the call on, with a reason that only staff see', async () => {
    const { customer, id, path, webhooks } = await conversation();
    const gate = new Gate();
    const reply = say('I will fetch one.', { pause: { gate } });
    const runId = await customer.submit(id, model.on('A person!', callTool('hand_off', { reason: 'Cross' }), reply));
    await gate.reached();
    expect(await until('the queue', () => queued(id))).toMatchObject({
      handoff_reason: 'Cross',
      waiting_since: expect.any(String),
      assignee: null,
    });
    const next = await customer.submit(id, 'Quickly.', { on_busy: 'steer' });
    gate.open();
    expect((await admin.ended(runId)).run.final_answer).toBe('I will fetch one.');
    expect((await admin.ended(next)).run.final_answer).toBeNull();
    const paths = [path, '/sessions?mode=human', `/runs/${runId}/steps`];
    const seen = [await Promise.all(paths.map((each) => customer.get(each))), await customer.frames(runId)];
    expect(JSON.stringify(seen)).not.toMatch(/Cross|assignee|handoff_reason/);
    expect(await webhooks('handoff.requested')).toMatchObject([{ session_id: id, reason: 'Cross' }]);
  });

  it('is offered only to an agent that has it', async () => {
    const script = model.on('Hi.', say('Hello.'));
    await (await conversation('shop')).ask(script);
    expect(script.requests[0]!.schemaOf('hand_off')).toBeUndefined();
  });

  it("by a child gives staff its parent's conversation", async () => {
    const { id, ask, webhooks } = await conversation('boss');
    model.on('Help them.', callTool('hand_off', { reason: 'Beyond me' }), say('Handed over.'));
    await ask(model.on('Help.', callTool('agent__support', { message: 'Help them.' }), say('Staff will.')));
    expect(await queued(id)).toMatchObject({ handoff_reason: 'Beyond me' });
    expect(await webhooks('handoff.requested')).toMatchObject([{ session_id: id, agent: 'boss' }]);
  });

  it.each([
    ['A lawyer!', 'One moment.'],
    ['The boss!', null],
  ])('by a hook asks no model, which hears of "%s" after a release', async (message, answer) => {
    const { customer, ask, release } = await conversation();
    const { id, run } = await ask(message);
    expect(run.final_answer).toBe(answer);
    expect(JSON.stringify(await customer.get(`/runs/${id}/steps`))).not.toMatch(/Legal|Wants/);
    expect((await ask('Hello?')).types).toEqual(['final_answer']);
    await ask('Write a poem.');
    await release();
    const script = model.on('Back?', say('Yes.'));
    await ask(script);
    expect(script.requests[0]!.userMessages).toEqual([message, 'Hello?', 'Back?']);
  });

  it('by staff cancels the run under way, and leaves a queued message unanswered', async () => {
    const { customer, id, path, take, webhooks } = await conversation();
    const { gate, sent } = await underWay((script) => customer.submit(id, script));
    const next = await customer.submit(id, 'And quickly.');
    await take();
    gate.open();
    await admin.ended(await sent, 'cancelled');
    expect((await admin.ended(next)).run.final_answer).toBeNull();
    expect((await admin.get(path)).assignee).toBe((await admin.get('/auth/me')).id);
    expect(await webhooks('run.cancelled')).toMatchObject([{ run_id: await sent }]);
  });

  it('by staff cancels a parked run', async () => {
    const { customer, id, take } = await conversation();
    const runId = await customer.submit(id, model.on('Refund.', callTool('refund', { amount: 8 })));
    await admin.parked(runId);
    await take();
    expect([await admin.statusOf(runId), ran]).toEqual(['cancelled', []]);
  });

  it("lets a background call go on, and keeps its outcome for the model's next run", async () => {
    const { customer, path, ask, said, take, release, settled } = await conversation('support', {
      private: { account: 'A-1' },
    });
    await ask(model.on('Pay.', callTool('payout', { amount: 8 }), say('It is pending.')));
    await take();
    const isTheirs = ({ end_user }) => end_user === customer.id;
    const { run_id, call_id } = await until('the call', async () => (await admin.get('/approvals')).find(isTheirs));
    await admin.expect(204, 'post', `/runs/${run_id}/approvals/${call_id}`, { approved: true });
    await until('the outcome', async () => (await admin.get(`${path}/runs`)).length === 2);
    await settled();
    await release();
    expect([await said(), (await admin.get(`${path}/runs`)).length]).toEqual([
      [
        ['user', 'Pay.'],
        ['agent', 'It is pending.'],
      ],
      2,
    ]);
    const script = model.on('Paid?', say('Yes.'));
    await ask(script);
    expect(script.requests[0]!.text).toContain('R-4711');
  });

  it('queues the longest wait first, and answered conversations last', async () => {
    const [answered, first, second] = [await conversation(), await conversation(), await conversation()];
    for (const { ask } of [answered, first, second]) await ask('A lawyer!');
    await answered.reply('Speaking.');
    await first.ask('Hello?');
    const order = async () => {
      const queue = (await admin.pages('/sessions?mode=human&limit=2')).flat();
      return queue.flatMap(({ id }) => [first, second, answered].filter((each) => each.id === id));
    };
    expect(await order()).toEqual([first, second, answered]);
    expect((await queued(answered.id)).waiting_since).toBeNull();
    await first.reply('Here.');
    await answered.ask('Thanks, but.');
    expect(await order()).toEqual([second, answered, first]);
  });

  it('is for staff alone', async () => {
    const { customer, path } = await conversation();
    for (const caller of [customer, await server.newUser()]) {
      for (const route of ['handoff', 'replies', 'release'])
        await assertRefused(caller.request('post', `${path}/${route}`, { text: 'Hi.' }), 403);
    }
  });
});

describe('while staff have the conversation', () => {
  it('a message is accepted whatever the budget', async () => {
    const { customer, path, ask, take, release } = await conversation('thrifty');
    await ask(model.on('Hi.', say('Hello.')));
    await take();
    expect((await ask('More.')).run).toMatchObject({ final_answer: null, tokens_used: 0 });
    await release();
    await assertRefused(customer.request('post', `${path}/run`, { message: 'More.' }), 429);
  });

  it("webhooks tell of each side's messages, with the chat's id", async () => {
    const { customer, id, ask, reply, webhooks } = await conversation();
    await ask(model.on('Hi.', say('Hello.')));
    const message = await reply('Grace here.');
    await webhooks('message.created');
    await ask('Hello, Grace.');
    expect(await webhooks('message.created', 2)).toMatchObject([
      { ...message, session_id: id, end_user: customer.id },
      { author: 'user', content: 'Hello, Grace.' },
    ]);
  });

  it('no message takes the place of one that is still queued', async () => {
    const { customer, id, release, ask, webhooks } = await conversation();
    const gate = new Gate();
    const reply = say('I will fetch one.', { pause: { gate } });
    await customer.submit(id, model.on('A person!', callTool('hand_off', { reason: 'Cross' }), reply));
    await gate.reached();
    await until('the queue', () => queued(id));
    const first = await customer.submit(id, 'First.');
    await ask('Second.', { on_busy: 'interrupt' });
    gate.open();
    await admin.ended(first);
    expect(await webhooks('message.created', 2)).toHaveLength(2);
    await release();
    const script = model.on('Back?', say('Yes.'));
    await ask(script);
    expect(script.requests[0]!.userMessages).toEqual(['A person!', 'First.', 'Second.', 'Back?']);
  });

  it("useChat gets no reply, and staff's by name after a reload", async () => {
    const { page, reply } = await conversation();
    await reply('Grace here.');
    const open = await page().reload();
    await open.say({ message: 'Hello, Grace.' });
    const { texts, messages } = await open.reload();
    expect(texts).toEqual(['Grace here.', 'Hello, Grace.']);
    expect(messages[0]).toMatchObject({ role: 'assistant', metadata: { author: 'staff' } });
  });

  it('AG-UI gets no reply, and a thread that is run again says nothing twice', async () => {
    const { thread, take, reply, said } = await conversation();
    await take();
    const open = thread();
    open.addMessage({ id: 'first', role: 'user', content: 'Anybody?' });
    expect((await open.runAgent()).newMessages).toEqual([]);
    await reply('Yes.');
    await open.runAgent();
    expect(await said()).toEqual([
      ['user', 'Anybody?'],
      ['staff', 'Yes.'],
    ]);
    expect((await thread().runAgent()).newMessages.map(({ content }) => content)).toEqual(['Anybody?', 'Yes.']);
  });

  it('/v1 and /api/v1 give an empty answer', async () => {
    const id = await admin.newSessionWith('support');
    await admin.expect(201, 'post', `/sessions/${id}/replies`, { text: 'Grace here.' });
    const chat = await admin.sessionToken(id);
    const body = (content, more = {}) => ({ messages: [{ role: 'user', content }], ...more });
    const { choices } = await admin.expect(200, 'post', '/v1/chat/completions', body('One.', { model: id }));
    expect(choices).toMatchObject([{ message: { content: '' }, finish_reason: 'stop' }]);
    const streamed = admin.request('post', '/v1/chat/completions', body('Two.', { model: id, stream: true }));
    expect((await streamed.expect(200)).text).toMatch(/"finish_reason":"stop"[^]*\[DONE\]/);
    const { text } = await chat.request('post', '/api/v1/chatbot/chat/stream', body('Three.')).expect(200);
    expect(text).toContain('"done":true');
    const { messages } = await chat.expect(200, 'post', '/api/v1/chatbot/chat', body('Four.'));
    expect(messages.map(({ content }) => content)).toEqual(['Grace here.', 'One.', 'Two.', 'Three.', 'Four.']);
  });
});

describe("staff's reply", () => {
  it('takes the conversation, arrives live and once, and bears a name but no email', async () => {
    const staff = await server.newAccount('staff');
    const { email, id: account } = await staff.expect(200, 'patch', '/auth/me', { username: 'Grace' });
    const { customer, id, path, said, release } = await conversation();
    const events = await customer.events(id);
    const send = (text) => staff.request('post', `${path}/replies`, { text }).set('Idempotency-Key', 'once');
    const { body: message } = await send('Hello.').expect(201);
    expect(message).toMatchObject({ role: 'assistant', author: 'staff', author_name: 'Grace', content: 'Hello.' });
    expect((await events.sees('message')).data).toEqual(message);
    expect((await events.sees('mode')).data).toEqual({ mode: 'human' });
    await release();
    await until('the release', () => events.frames.some(({ data }) => data.mode === 'agent'));
    expect((await send('Hello.').expect(201)).body).toEqual(message);
    await assertRefused(send('Other.'), 409);
    const session = await customer.get(path);
    const run = [await customer.get(`/runs/${message.run_id}/status`), await customer.frames(message.run_id)];
    expect(JSON.stringify([events.close(), session, run])).not.toMatch(new RegExp(`${email}|${account}`));
    expect([session.mode, await said()]).toEqual(['agent', [['staff', 'Hello.']]]);
  });

  it('may come from a program with a key, and is redacted', async () => {
    const { key } = await admin.expect(201, 'post', '/auth/api-keys', { name: 'Mail' });
    const { path } = await conversation();
    const text = 'Card 4111 1111 1111 1111.';
    const message = await new Client(server, key).expect(201, 'post', `${path}/replies`, { text });
    expect(message).toMatchObject({ author_name: null, content: expect.not.stringContaining('4111 1111') });
  });

  it("is a source after a release, which the model knows for staff's", async () => {
    const { ask, reply, release } = await conversation();
    await reply('Use DE89370400440532013000.');
    await ask('Or GB29NWBK60161331926819.');
    await release();
    const transfer = (iban) => callTool('transfer', { amount: 1, iban });
    const script = model.on('Go.', transfer('GB29NWBK60161331926819'), transfer('DE89370400440532013000'), say('Ok.'));
    const { errors, calls } = await ask(script);
    expect(errors).toEqual(['untrusted_source', null]);
    expect(calls[1].provenance).toContainEqual(
      expect.objectContaining({ path: '/iban', source: expect.objectContaining({ kind: 'staff' }) }),
    );
    const turn = script.requests[0]!.turns.find(({ content }) => content.includes('DE89'));
    expect(turn).toMatchObject({ role: 'assistant', content: expect.stringContaining('staff') });
  });

  it("outlasts a customer's edit, and can't be replaced itself", async () => {
    const { customer, path, ask, said, reply, release } = await conversation();
    const { id } = await ask(model.on('Hi.', say('Hello.')));
    const { run_id } = await reply('No refund.');
    await release();
    await assertRefused(customer.request('post', `${path}/run`, { message: 'Yes.', replace_from: run_id }), 404);
    const script = model.on('Refund?', say('No.'));
    await ask(script, { replace_from: id });
    expect(await said()).toEqual([
      ['staff', 'No refund.'],
      ['user', 'Refund?'],
      ['agent', 'No.'],
    ]);
    expect(script.requests[0]!.text).toContain('No refund.');
  });

  it("has files that are the customer's to open, export and have erased", async () => {
    const { customer, path, ask, release } = await conversation();
    const upload = admin.request('post', '/files').attach('file', Buffer.from('Invoice 77.'), 'invoice.txt');
    const { id } = (await upload.expect(201)).body;
    await customer.expect(404, 'get', `/files/${id}`);
    const message = await admin.expect(201, 'post', `${path}/replies`, { attachments: [id] });
    expect(message).toMatchObject({ content: '', attachments: [{ id, name: 'invoice.txt' }] });
    await customer.expect(200, 'get', `/files/${id}`);
    await customer.expect(404, 'delete', `/files/${id}`);
    await (await server.newEndUser()).expect(404, 'get', `/files/${id}`);
    await release();
    const script = model.on('Which?', say('That.'));
    await ask(script);
    expect(script.requests[0]!.text).toContain('Invoice 77.');
    expect((await admin.get(`/end-users/${customer.id}/export`)).files).toMatchObject([{ id }]);
    await admin.expect(204, 'delete', `/end-users/${customer.id}`);
    await admin.expect(404, 'get', `/files/${id}`);
  });

  it('needs words or a file, and an agent', async () => {
    const { path } = await conversation();
    for (const body of [{}, { text: ' ' }])
      await assertRefused(admin.request('post', `${path}/replies`, body), 422, 'text');
    await assertRefused(admin.request('post', `/sessions/${await admin.newSession()}/replies`, { text: 'Hi.' }), 409);
  });
});

describe("staff's edit of a call", () => {
  const sourceOf = ({ provenance }, path) => provenance.find((receipt) => receipt.path === path).source?.kind;

  it('is what runs, unless it breaks the schema or a bound value, and only staff see it', async () => {
    const { customer, id } = await conversation();
    const script = model.on('Refund 8000.', callTool('refund', { amount: 8000, iban: 'X' }), say('Done.'));
    const runId = await customer.submit(id, script);
    const address = await admin.parked(runId);
    const edit = (edited, approved = true) => admin.request('post', address, { approved, arguments: edited });
    for (const refused of [
      edit({}),
      edit({ amount: 'six' }),
      edit({ amount: 6, customer: 'x' }),
      edit({ amount: 6 }, false),
    ])
      await assertRefused(refused, 422, 'arguments');
    await edit({ amount: 6543.25 }).expect(204);
    const trace = await admin.ended(runId);
    expect(trace.payloads('approval')).toMatchObject([{ arguments: { amount: 6543.25 } }]);
    expect(ran).toEqual([{ amount: 6543.25, customer: customer.id }]);
    expect(sourceOf(trace.calls[0], '/amount')).toBe('staff');
    expect(script.requests[1]!.toolResults[0]).toMatch(/R-4711[^]*6543.25/);
    const seen = [await customer.frames(runId), await customer.get('/approvals?status=decided')];
    expect(JSON.stringify(seen)).not.toContain('6543.25');
  });

  it("is not the end user's to make", async () => {
    const { customer, id } = await conversation();
    const runId = await customer.submit(id, model.on('Go.', callTool('confirm', { amount: 8 }), say('Done.')));
    const address = await admin.parked(runId);
    await assertRefused(customer.request('post', address, { approved: true, arguments: { amount: 9 } }), 422);
    await customer.expect(204, 'post', address, { approved: true });
    await admin.ended(runId);
    expect(ran).toEqual([{ amount: 8 }]);
  });

  it("passes a child's source rule", async () => {
    const { customer, id } = await conversation('boss');
    const script = model.on('Wire it.', callTool('wire', { amount: 8, iban: 'GB29NWBK6016' }), say('Wired.'));
    const delegate = callTool('agent__support', { message: script.message });
    const runId = await customer.submit(id, model.on('Wire to GB29NWBK6016.', delegate, say('Done.')));
    const isTheirs = ({ end_user }) => end_user === customer.id;
    const { run_id, call_id } = await until('the call', async () => (await admin.get('/approvals')).find(isTheirs));
    const edited = { amount: 8, iban: 'DE8937040044' };
    await admin.expect(204, 'post', `/runs/${run_id}/approvals/${call_id}`, { approved: true, arguments: edited });
    await admin.ended(runId);
    expect(ran).toEqual([edited]);
    expect(script.requests[1]!.toolResults[0]).toContain('DE8937040044');
  });

  it('in the background is told with the outcome, is a source, and shows nobody what is private', async () => {
    const { customer, ask, path, webhooks } = await conversation('support', { private: { account: 'SECRET-1' } });
    await ask(model.on('Pay.', callTool('payout', { amount: 8 }), say('It is pending.')));
    const told: string[] = [];
    model.otherwise = ({ text, toolResults }) =>
      told.push(text) && toolResults.length < 2
        ? callTool('transfer', { amount: 1, iban: 'DE8937040044' })
        : say('Paid.');
    const isTheirs = ({ end_user }) => end_user === customer.id;
    const { run_id, call_id } = await until('the call', async () => (await admin.get('/approvals')).find(isTheirs));
    const edited = { amount: 6, iban: 'DE8937040044' };
    await admin.expect(204, 'post', `/runs/${run_id}/approvals/${call_id}`, { approved: true, arguments: edited });
    const result = await until('the outcome', async () =>
      (await admin.get(`${path}/runs`)).find(({ trigger }) => trigger === 'result'),
    );
    expect((await admin.ended(result.id)).errors).toEqual([null]);
    expect(ran[0]).toEqual({ ...edited, customer: 'SECRET-1' });
    expect(told[0]).toMatch(/Staff changed[^]*DE8937040044/);
    expect(JSON.stringify([told, await webhooks('approval.decided')])).not.toContain('SECRET');
  });
});
