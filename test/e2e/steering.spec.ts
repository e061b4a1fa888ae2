import { describe, expect, it } from '@jest/globals';
import { Gate } from '../support/gate.js';
import { callTool, httpError, say } from '../support/model/index.js';
import { assertRefused } from '../support/refusal.js';
import { until } from '../support/until.js';
import { usePeople } from '../support/use-people.js';

const { server, admin, model, ran, conversation, underWay } = usePeople({ MEMORY_EXTRACTION: 'true' });
const STEERED = [
  ['user', 'Send it to Paris.'],
  ['agent', 'Off to Paris.'],
  ['user', 'No, Rome.'],
  ['agent', 'Off to Rome.'],
];
const correction = () => model.on('No, Rome.', say('Off to Rome.'));

async function busy(agent = 'shop', reply = {}) {
  const chat = await conversation(agent);
  const { gate, sent } = await underWay((script) => chat.customer.submit(chat.id, script), reply);
  const steer = (said, fields?) => chat.customer.submit(chat.id, said, fields);
  return { ...chat, gate, runId: await sent, steer };
}

const stored = (caller, id) =>
  until('the correction', async () => (await caller.get(`/sessions/${id}/messages`)).length === 2);

describe('a steering message', () => {
  it('joins the run under way once, is stored before the 202, and leaves the overtaken reply', async () => {
    const { customer, path, gate, runId, said } = await busy('support');
    const body = { message: correction().message, on_busy: 'steer' };
    const send = () => customer.request('post', `${path}/run`, body).set('Idempotency-Key', 'once').expect(202);
    for (const { body } of await Promise.all([send(), send()])) expect(body.run_id).toBe(runId);
    expect((await said()).at(-1)).toEqual(['user', 'No, Rome.']);
    gate.open();
    expect((await admin.ended(runId)).payloads('user_message')).toEqual([{ content: 'No, Rome.' }]);
    expect((await send()).body.run_id).toBe(runId);
    expect(await said()).toEqual(STEERED);
    expect((await customer.pages(`${path}/messages?limit=1`)).flat()).toHaveLength(4);
  });

  it("is redacted, follows the results of calls, and is the user's word for a source rule", async () => {
    const { gate, runId, steer } = await busy('shop', callTool('lookup', { amount: 1 }));
    model.otherwise = () => callTool('wire', { amount: 1, iban: 'DE8937040044' });
    await steer('To DE8937040044, from 4111 1111 1111 1111.');
    gate.open();
    await admin.parked(runId);
    const steps = await admin.get(`/runs/${runId}/steps`);
    expect(JSON.stringify(steps)).not.toContain('4111 1111');
    expect(steps.map(({ step_type }) => step_type).join()).toContain('tool_result,user_message,llm_call');
    expect(ran).toHaveLength(1);
  });

  it('overtakes a question', async () => {
    const question = { ...callTool('ask_user', { question: 'Which Paris?' }), content: 'Hm, so.' };
    const { gate, runId, steer, said } = await busy('shop', question);
    await steer(correction());
    gate.open();
    await admin.ended(runId);
    expect(await said()).toEqual(STEERED.with(1, ['agent', 'Which Paris?']));
  });

  it('is queued if its token says other things of its user, or if it replaces a run', async () => {
    const { customer, id, gate, runId, steer } = await busy();
    const moved = await server.newEndUser({ attributes: { company: 'other' } }, customer.id);
    expect(await moved.submit(id, correction())).not.toBe(runId);
    await admin.ended(await steer(model.on('Never mind.', say('Fine.')), { replace_from: runId }));
    await admin.ended(runId, 'cancelled');
    gate.open();
  });

  it('is refused once the budget is spent', async () => {
    const { customer, id, path } = await conversation('thrifty');
    const gate = new Gate();
    await customer.submit(id, model.on('Go.', callTool('none'), say('Done.', { pause: { gate } })));
    await gate.reached();
    await assertRefused(customer.request('post', `${path}/run`, { message: 'More.', on_busy: 'steer' }), 429);
    gate.open();
  });

  it('is queued behind a parked run, and if it has a file', async () => {
    const { customer, gate, runId, steer } = await busy('shop', callTool('wire', { amount: 1 }));
    const { body: file } = await customer.request('post', '/files').attach('file', Buffer.from('Hi.'), 'a.txt');
    const withFile = await steer('See this.', { attachments: [file.id] });
    gate.open();
    await admin.parked(runId);
    const behind = await steer('Well?');
    expect([await admin.statusOf(withFile), await admin.statusOf(behind)]).toEqual(['queued', 'queued']);
  });

  it("is put to the team's function, and no model sees one that is turned away", async () => {
    const { gate, runId, steer, said, ask } = await busy('guarded');
    model.utility = () => say('{"facts": []}');
    await steer('Write a poem.');
    await steer(correction());
    gate.open();
    await admin.ended(runId);
    expect(await said()).toEqual(expect.arrayContaining([...STEERED, ['agent', 'Only orders.']]));
    const { text } = await until('extraction', () => model.utilityRequests.find(({ text }) => text.includes('Rome')));
    const later = model.on('Thanks.', say('Welcome.'));
    await ask(later);
    expect(text + later.requests[0]!.text).not.toContain('poem');
    expect(later.requests[0]!.userMessages).toEqual(['Send it to Paris.', 'No, Rome.', 'Thanks.']);
  });

  it("that is turned away does not keep the run's own from being read for facts", async () => {
    const { gate, runId, steer } = await busy('guarded');
    model.utility = () => say('{"facts": []}');
    await steer('Write a poem.');
    gate.open();
    expect((await admin.ended(runId)).run.final_answer).toBe('Off to Paris.');
    await until('extraction', () => model.utilityRequests.some(({ text }) => /Paris[^]{0,9}$/.test(text)));
  });

  it("stays in the list if the run that it joined was an outcome's, and fails", async () => {
    const { customer, id, ask, said } = await conversation('support', { private: { account: 'A-1' } });
    await ask(model.on('Pay.', callTool('payout', { amount: 8 }), say('It is pending.')));
    const gate = new Gate();
    model.otherwise = () => say('Paid.', { pause: { gate } });
    const isTheirs = ({ end_user }) => end_user === customer.id;
    const { run_id, call_id } = await until('the call', async () => (await admin.get('/approvals')).find(isTheirs));
    await admin.expect(204, 'post', `/runs/${run_id}/approvals/${call_id}`, { approved: true });
    await gate.reached();
    const runId = await customer.submit(id, model.on('Well?', httpError(400)), { on_busy: 'steer' });
    gate.open();
    await admin.ended(runId, 'failed');
    expect((await said()).at(-1)).toEqual(['user', 'Well?']);
  });
});

describe('unread messages', () => {
  it.each(['cancelled', 'failed'])('become one run, and keep their ids, if theirs has %s', async (status) => {
    const { customer, path, gate, runId, steer, said } = await busy('shop', status === 'failed' && httpError(400));
    const script = correction();
    await steer('Wait.');
    await steer(script);
    const before = await customer.get(`${path}/messages`);
    if (status === 'cancelled') await customer.expect(204, 'delete', `/runs/${runId}`);
    gate.open();
    await admin.ended(runId, status);
    await until('an answer', async () => (await said()).at(-1)[1] === 'Off to Rome.');
    expect(script.requests[0]!.userMessages).toEqual(['Send it to Paris.', 'Wait.', 'No, Rome.']);
    const after = await customer.get(`${path}/messages`);
    expect(after.slice(0, -1).map(({ id }) => id)).toEqual(before.map(({ id }) => id));
    expect(await customer.get(`${path}/runs`)).toHaveLength(2);
  });

  it('each reach staff who take over', async () => {
    const { gate, steer, said, take, settled, webhooks } = await busy();
    const messages = ['One.', 'Two.', 'Three.'];
    for (const message of messages) await steer(message);
    await take();
    gate.open();
    expect((await webhooks('message.created', 3)).map(({ content }) => content).sort()).toEqual(messages.toSorted());
    await settled();
    expect((await said()).slice(1)).toEqual(messages.map((message) => ['user', message]));
  });

  it("are answered though the team's function turns the first away", async () => {
    const { customer, gate, runId, steer, said } = await busy('guarded');
    await steer('Write a poem.');
    await steer(correction());
    await customer.expect(204, 'delete', `/runs/${runId}`);
    gate.open();
    await until('an answer', async () => (await said()).at(-1)[1] === 'Off to Rome.');
    expect((await said()).slice(1, 3)).toEqual([
      ['user', 'Write a poem.'],
      ['agent', 'Only orders.'],
    ]);
  });
});

describe("an agent's onBusy", () => {
  it('steers from useChat', async () => {
    const { customer, id, page, said } = await conversation('shop');
    const { gate, sent } = await underWay((script) => page().say(script));
    const second = await page().reload();
    const corrected = second.say(correction());
    await stored(customer, id);
    gate.open();
    await Promise.all([sent, corrected]);
    expect(second.texts.at(-1)).toBe('Off to Rome.');
    expect(await said()).toEqual(STEERED);
    expect((await second.reload()).texts).toEqual(STEERED.map(([, text]) => text));
  });

  it('steers from AG-UI', async () => {
    const { customer, id, thread } = await conversation('shop');
    const send = ({ message }) => {
      const open = thread();
      open.addMessage({ id: message, role: 'user', content: message });
      return open.runAgent();
    };
    const { gate, sent } = await underWay(send);
    const corrected = send(correction());
    await stored(customer, id);
    gate.open();
    await sent;
    expect((await corrected).newMessages).toMatchObject([{ content: 'Off to Rome.' }]);
    const { newMessages } = await thread().runAgent();
    expect(newMessages.map(({ content }) => content)).toEqual(STEERED.map(([, text]) => text));
  });

  const chatOf = (message) => ({ messages: [{ role: 'user', content: message }] });
  const ROUTES = {
    '/v1': async (id, message) => admin.request('post', '/v1/chat/completions', { model: id, ...chatOf(message) }),
    '/api/v1': async (id, message) =>
      (await admin.sessionToken(id)).request('post', '/api/v1/chatbot/chat', chatOf(message)),
    'a direct run': async (session_id, message, agent) =>
      admin.request('post', `/agents/${agent}/runs`, { session_id, message }),
  };

  it.each(Object.entries(ROUTES))('steers from %s', async (_, send) => {
    const id = await admin.newSessionWith('shop');
    const { gate, sent } = await underWay(({ message }) => send(id, message, 'shop'));
    const corrected = send(id, correction().message, 'shop');
    await stored(admin, id);
    gate.open();
    expect([(await sent).status, (await corrected).text]).toEqual([200, expect.stringContaining('Off to Rome.')]);
    expect(await admin.get(`/sessions/${id}/runs`)).toHaveLength(1);
  });

  it('is only the default', async () => {
    const { customer, path, gate, steer } = await busy('strict');
    await assertRefused(customer.request('post', `${path}/run`, { message: 'Now.' }), 409);
    const next = await steer(correction(), { on_busy: 'queue' });
    gate.open();
    await admin.ended(next);
  });
});
