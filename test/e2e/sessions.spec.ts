import { describe, expect, it } from '@jest/globals';
import { Cache } from '#platform';
import { Gate } from '../support/gate.js';
import { callTool, say } from '../support/model/index.js';
import { assertRefused } from '../support/refusal.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer();
const { user, model } = server;

const sixSevens = () => model.on('Six sevens?', callTool('calculator', { expression: '6 * 7' }), say('Forty-two.'));

/** Starts a run whose model call stays open until the gate does. */
async function startSlowRun(session) {
  const gate = new Gate();
  const script = model.on('Take your time.', say('Done at last.', { pause: { gate, after: 1 } }));
  const id = await user.submit(session, script);
  await gate.reached();
  return { id, gate, request: script.requests[0]!.http };
}

describe('a session', () => {
  it('needs no field, and starts with no tools, declared grounding and memory', async () => {
    expect(await user.expect(201, 'post', '/sessions', {})).toMatchObject({
      id: expect.stringMatching(/^[\da-f-]{36}$/),
      created_at: expect.stringMatching(/^\d{4}-\d\d-\d\dT.+Z$/),
      tools_enabled: [],
      grounding: 'declared',
      memory: true,
    });
  });

  it('keeps its settings, and PATCH changes only those given', async () => {
    const fields = {
      name: 'Sums',
      system_prompt: 'Be brief.',
      tools_enabled: ['calculator'],
      grounding: 'off',
      memory: false,
    };
    const { id } = await user.expect(201, 'post', '/sessions', fields);
    expect(await user.get(`/sessions/${id}`)).toMatchObject({ ...fields, runs: [] });
    expect(await user.expect(200, 'patch', `/sessions/${id}`, {})).toMatchObject(fields);
    expect(await user.expect(200, 'patch', `/sessions/${id}`, { name: 'Figures' })).toMatchObject({
      ...fields,
      name: 'Figures',
    });
    expect(await user.get(`/sessions/${id}`)).toMatchObject({ ...fields, name: 'Figures' });
  });

  it('runs its next message with the patched prompt and tools', async () => {
    const session = await user.newSession(['calculator'], { system_prompt: 'Speak in riddles.' });
    await user.run(session, sixSevens());
    await user.expect(200, 'patch', `/sessions/${session}`, { system_prompt: 'Speak plainly.', tools_enabled: [] });
    const script = model.on('Again.', callTool('calculator', { expression: '6 * 7' }), say('I cannot.'));
    expect((await user.run(session, script)).errors).toEqual(['unknown_tool']);
    expect(script.requests[0]!.system).toContain('Speak plainly.');
    expect(script.requests[0]!.system).not.toContain('riddles');
  });

  it.each([
    ['an unknown tool', { tools_enabled: ['teleport'] }, 'tools_enabled'],
    ['tools that are not a list', { tools_enabled: 'calculator' }, 'tools_enabled'],
    ['a model that is not configured', { model: 'some-other-model' }, 'model'],
    ['an unknown grounding', { grounding: 'loose' }, 'grounding'],
    ['a prompt that is a number', { system_prompt: 7 }, 'system_prompt'],
    ['an unknown field', { user_id: crypto.randomUUID() }, 'user_id'],
  ])('refuses %s, when made and when patched', async (_, fields, field) => {
    await assertRefused(user.request('post', '/sessions', fields), 422, field);
    await assertRefused(user.request('patch', `/sessions/${await user.newSession()}`, fields), 422, field);
  });

  it.each(['tools_enabled', 'grounding', 'memory'])('never stores null for %s', async (field) => {
    const path = `/sessions/${await user.newSession()}`;
    expect([200, 422]).toContain((await user.request('patch', path, { [field]: null })).status);
    expect((await user.get(path))[field]).not.toBeNull();
  });

  it('is listed newest first, in pages', async () => {
    const owner = await server.newUser();
    for (const name of 'abcde') await owner.newSession([], { name });
    const pages = await owner.pages('/sessions?limit=2');
    expect(pages.map((page) => page.map(({ name }) => name).join(''))).toEqual(['ed', 'cb', 'a']);
  });

  it('shows its runs newest first, and what was said oldest first', async () => {
    const session = await user.newSession(['calculator']);
    const first = await user.run(session, sixSevens());
    const second = await user.run(
      session,
      model.on('Book it.', callTool('ask_user', { question: 'For when?' })),
      'needs_input',
    );
    expect((await user.get(`/sessions/${session}`)).runs).toMatchObject([
      { id: second.id, status: 'needs_input', user_message: 'Book it.', created_at: second.run.created_at },
      { id: first.id, status: 'completed', user_message: 'Six sevens?', created_at: first.run.created_at },
    ]);
    const messages = [
      { role: 'user', content: 'Six sevens?' },
      { role: 'assistant', content: 'Forty-two.' },
      { role: 'user', content: 'Book it.' },
      { role: 'assistant', content: 'For when?' },
    ];
    expect(await user.get(`/sessions/${session}/messages`)).toMatchObject(messages);
    expect(await user.pages(`/sessions/${session}/messages?limit=3`)).toMatchObject([
      messages.slice(0, 3),
      messages.slice(3),
    ]);
    expect(await user.pages(`/runs/${first.id}/steps?limit=3`)).toEqual([
      first.steps.slice(0, 3),
      first.steps.slice(3),
    ]);
  });

  it('takes its runs with it when deleted, and drops the model call', async () => {
    const session = await user.newSession();
    const { id, request } = await startSlowRun(session);
    const stream = await user.stream(id);
    await user.expect(204, 'delete', `/sessions/${session}`);
    await until('the model call to be dropped', () => request.dropped, 5);
    await stream.toEnd();
    for (const path of [`/sessions/${session}`, `/runs/${id}/status`])
      await assertRefused(user.request('get', path), 404);
  });
});

describe('the recent turns', () => {
  const followUp = async (session) => {
    const script = model.on('Sure?', say('Certain.'));
    await user.run(session, script);
    return script.requests[0]!;
  };

  it("reach the model with their calls and results, and no other session's do", async () => {
    const session = await user.newSession(['calculator']);
    await user.run(session, sixSevens());
    await user.run(await user.newSession(), model.on('Elsewhere.', say('Indeed.')));
    const request = await followUp(session);
    expect(request.turns.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'tool', 'assistant', 'user']);
    expect(request.turns.slice(2, 5)).toMatchObject([
      { calls: [{ name: 'calculator' }] },
      { content: '42' },
      { content: 'Forty-two.' },
    ]);
    expect(request.userMessages).toEqual(['Six sevens?', 'Sure?']);
  });

  it('are cached, and rebuilt from the database when the cache has lost them', async () => {
    const session = await user.newSession(['calculator']);
    const [cache, key] = [server.get(Cache), `turns:${session}`];
    await user.run(session, sixSevens());
    const cached = await followUp(session);
    await until('the window to be cached', () => cache.get(key));
    await cache.delete(key);

    const rebuilt = await followUp(session);
    expect(rebuilt.turns.slice(0, 5)).toEqual(cached.turns.slice(0, 5));
    expect(rebuilt.userMessages).toEqual(['Six sevens?', 'Sure?', 'Sure?']);
    await until('the window to be cached again', () => cache.get(key));
  });

  it('are forgotten when the messages are deleted', async () => {
    const session = await user.newSession(['calculator']);
    await user.run(session, sixSevens());
    await followUp(session);
    await user.expect(204, 'delete', `/sessions/${session}/messages`);
    expect(await user.get(`/sessions/${session}/messages`)).toEqual([]);
    expect((await followUp(session)).turns.map(({ role }) => role)).toEqual(['system', 'user']);
  });
});

describe('the runs of one session', () => {
  it('execute one at a time in the order submitted, while other sessions go on', async () => {
    const session = await user.newSession();
    const slow = await startSlowRun(session);
    const scripts = ['Second.', 'Third.', 'Fourth.'].map((message) => model.on(message, say(`Re: ${message}`)));
    const ids: string[] = [];
    for (const script of scripts) ids.push(await user.submit(session, script));

    await user.run(await user.newSession(), model.on('Elsewhere.', say('Indeed.')));
    expect(await Promise.all([slow.id, ...ids].map((id) => user.statusOf(id)))).toEqual([
      'running',
      'queued',
      'queued',
      'queued',
    ]);
    slow.gate.open();
    for (const id of ids) await user.ended(id);
    expect(scripts[2]!.requests[0]!.text).toMatch(/Done at last\.\nSecond\.\nRe: Second\.\nThird\.\nRe: Third\./);
  });

  it('each see all that went before, even if submitted at the same moment', async () => {
    const session = await user.newSession();
    model.otherwise = ({ userMessages }) => say(`Turn ${userMessages.length}.`);
    const traces = await Promise.all([...'abcdefgh'].map((message) => user.run(session, message)));
    expect(traces.map(({ run }) => run.final_answer).sort()).toEqual([...'12345678'].map((turn) => `Turn ${turn}.`));
  });

  it('go on past one that is cancelled while queued, and one cancelled while running', async () => {
    const session = await user.newSession();
    const slow = await startSlowRun(session);
    const queued = await user.submit(session, 'Never mind.');
    const last = await user.submit(session, model.on('Still there?', say('Yes.')));

    await user.expect(204, 'delete', `/runs/${queued}`);
    expect((await user.ended(queued, 'cancelled')).types).toEqual(['run_cancelled']);
    expect(await user.statusOf(last)).toBe('queued');

    await user.expect(204, 'delete', `/runs/${slow.id}`);
    expect(await user.statusOf(slow.id)).toBe('cancelled');
    await until('the model call to be dropped', () => slow.request.dropped, 5);
    await user.ended(last);
    expect((await user.ended(slow.id, 'cancelled')).types).toEqual(['run_cancelled']);
    for (const id of [slow.id, last]) await assertRefused(user.request('delete', `/runs/${id}`), 409);
  });

  it('have one ending each when a cancel races the answer', async () => {
    const race = async (index) => {
      const gate = new Gate();
      const id = await user.submit(
        await user.newSession(),
        model.on(`Race ${index}.`, say('First!', { pause: { gate } })),
      );
      await gate.reached();
      setTimeout(gate.open, index * 3);
      const { status } = await user.request('delete', `/runs/${id}`);
      expect([
        [204, 'cancelled'],
        [409, 'completed'],
      ]).toContainEqual([status, (await user.ended(id, null)).run.status]);
    };
    for (let index = 0; index < 8; index++) await race(index);
  });
});

test("a session's runs are paged, newest first, since its messages were cleared", async () => {
  const { user, model } = server;
  const session = await user.newSession();
  for (const message of 'abcd') {
    await user.run(session, model.on(message, say('Noted.')));
    if (message === 'a') await user.expect(204, 'delete', `/sessions/${session}/messages`);
  }
  const pages = await user.pages(`/sessions/${session}/runs?limit=2`);
  expect(pages.map((page) => page.map(({ user_message }) => user_message))).toEqual([['d', 'c'], ['b']]);
});

test('the models that a session may choose are listed', async () => {
  expect(await server.user.get('/models')).toContainEqual({ name: 'scripted-chat', default: true, offline: false });
});
