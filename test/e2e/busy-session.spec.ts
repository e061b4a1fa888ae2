import { describe, expect, it } from '@jest/globals';
import { Database } from '#database';
import { Claims } from '#runs';
import { JournalWriter, numberSteps } from '../../libs/runs/src/journal/journal-writer.js';
import { Gate } from '../support/gate.js';
import { callTool, say } from '../support/model/index.js';
import { assertRefused } from '../support/refusal.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer();
const { model, user } = server;

const post = (session, body) => user.request('post', `/sessions/${session}/run`, body);
const withKey = (session, key, body) => post(session, body).set('Idempotency-Key', key);
const together = (send) => Promise.all(Array.from({ length: 8 }, (_, index) => send(index)));
const runsOf = async (session) => (await user.get(`/sessions/${session}`)).runs;

/** Every unscripted message is answered once the gate opens. */
function holdReplies() {
  const gate = new Gate();
  model.otherwise = () => say('Done.', { pause: { gate } });
  return gate;
}

async function busySession() {
  const gate = new Gate();
  const script = model.on('First.', say('One.', { pause: { gate } }));
  const session = await user.newSession();
  const first = await user.submit(session, script);
  await gate.reached();
  return { gate, session, first, request: script.requests[0]!.http };
}

describe('on_busy', () => {
  it('queues by default, in order, and each run sees those before it', async () => {
    const { gate, session } = await busySession();
    const last = model.on('Third.', say('Three.'));
    const ids = [await user.submit(session, model.on('Second.', say('Two.'))), await user.submit(session, last)];
    for (const id of ids) expect(await user.statusOf(id)).toBe('queued');
    gate.open();
    await user.ended(ids[1]!);
    expect(last.requests[0]!.userMessages).toEqual(['First.', 'Second.', 'Third.']);
    expect(last.requests[0]!.text).toMatch(/One\.[^]*Two\./);
  });

  it('runs simultaneous messages one at a time', async () => {
    const session = await user.newSession();
    const repliesSeen: number[] = [];
    model.otherwise = ({ turns }) => {
      repliesSeen.push(turns.filter(({ role }) => role === 'assistant').length);
      return say('Done.');
    };
    for (const id of await together((index) => user.submit(session, `Message ${index}.`))) await user.ended(id);
    expect(repliesSeen).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
  });

  it('reject stores nothing while the session is busy, and is accepted afterwards', async () => {
    const { gate, session, first } = await busySession();
    const error = await assertRefused(post(session, { message: 'Now.', on_busy: 'reject' }), 409);
    expect(error.code).toBe('session_busy');
    expect(await runsOf(session)).toHaveLength(1);
    gate.open();
    await user.ended(first);
    await user.run(session, model.on('Now.', say('Yes.')), 'completed', { on_busy: 'reject' });
  });

  it('reject lets in one of many sent together', async () => {
    const [gate, session] = [holdReplies(), await user.newSession()];
    const responses = await together(() => post(session, { message: 'Me.', on_busy: 'reject' }));
    expect(responses.map(({ status }) => status).sort()).toEqual([202, ...Array(7).fill(409)]);
    gate.open();
    await user.ended(responses.find(({ ok }) => ok)!.body.run_id);
  });

  it('interrupt cancels the running and the queued, and drops the model call', async () => {
    const { session, first, request } = await busySession();
    const queued = await user.submit(session, 'Never run.');
    await user.run(session, model.on('Instead.', say('Yes.')), 'completed', { on_busy: 'interrupt' });
    for (const id of [first, queued]) expect((await user.ended(id, 'cancelled')).types).toEqual(['run_cancelled']);
    await until('the model call to be dropped', () => request.dropped);
  });

  it('interrupt leaves one of many sent together', async () => {
    const [gate, session] = [holdReplies(), await user.newSession()];
    const ids = await together((index) => user.submit(session, `Message ${index}.`, { on_busy: 'interrupt' }));
    gate.open();
    const traces = await Promise.all(ids.map((id) => user.ended(id, null)));
    expect(traces.map(({ run }) => run.status).sort()).toEqual([...Array(7).fill('cancelled'), 'completed']);
  });

  it('takes no other value', async () => {
    await assertRefused(post(await user.newSession(), { message: 'Go.', on_busy: 'wait' }), 422, 'on_busy');
  });
});

describe('Idempotency-Key', () => {
  it.each(['queue', 'reject', 'interrupt'])(
    'gives one run for repeats, at once or later, under %s',
    async (on_busy) => {
      const [gate, session] = [holdReplies(), await user.newSession()];
      const send = () => withKey(session, 'key', { message: 'Go.', on_busy }).expect(202);
      const ids = (await together(send)).map(({ body }) => body.run_id);
      expect(new Set(ids).size).toBe(1);
      gate.open();
      await user.ended(ids[0]);
      expect((await send()).body).toMatchObject({ run_id: ids[0], status: 'completed' });
      expect(await runsOf(session)).toHaveLength(1);
    },
  );

  it('refuses another body, and belongs to one session', async () => {
    holdReplies().open();
    const [session, other] = [await user.newSession(), await user.newSession()];
    const { body: first } = await withKey(session, 'key', { message: 'Go.' }).expect(202);
    for (const change of [{ message: 'Stop.' }, { max_iterations: 2 }, { on_busy: 'interrupt' }]) {
      const error = await assertRefused(withKey(session, 'key', { message: 'Go.', ...change }), 409);
      expect(error.code).toBe('idempotency_conflict');
    }
    const { body: second } = await withKey(other, 'key', { message: 'Go.' }).expect(202);
    expect(second.run_id).not.toBe(first.run_id);
    for (const { run_id } of [first, second]) await user.ended(run_id);
  });

  it('is not used up by a rejection', async () => {
    const { gate, session, first } = await busySession();
    const body = { message: model.on('Now.', say('Yes.')).message, on_busy: 'reject' };
    await assertRefused(withKey(session, 'key', body), 409);
    gate.open();
    await user.ended(first);
    await user.ended((await withKey(session, 'key', body).expect(202)).body.run_id);
  });

  it('keeps a repeated interrupt from cancelling a later run', async () => {
    const [gate, session] = [holdReplies(), await user.newSession()];
    const send = () => withKey(session, 'key', { message: 'Go.', on_busy: 'interrupt' }).expect(202);
    await send();
    const later = await user.submit(session, 'Later.');
    await send();
    gate.open();
    await user.ended(later);
  });

  it.each([0, 256])('of %d characters is refused', async (length) => {
    const request = withKey(await user.newSession(), 'k'.repeat(length), { message: 'Go.' });
    await assertRefused(request, 422, 'Idempotency-Key');
  });
});

describe('a cancel', () => {
  it('of a queued run ends it at once, and leaves those around it', async () => {
    const { gate, session, first } = await busySession();
    const dropped = await user.submit(session, 'Never run.');
    const script = model.on('Last.', say('Yes.'));
    const last = await user.submit(session, script);
    await user.expect(204, 'delete', `/runs/${dropped}`);
    expect((await user.ended(dropped, 'cancelled')).types).toEqual(['run_cancelled']);
    expect([await user.statusOf(first), await user.statusOf(last)]).toEqual(['running', 'queued']);
    gate.open();
    for (const id of [first, last]) await user.ended(id);
    expect(script.requests[0]!.userMessages).toEqual(['First.', 'Last.']);
  });

  it('of a queued run leaves its message no source of a value', async () => {
    const { gate, session } = await busySession();
    await user.expect(204, 'delete', `/runs/${await user.submit(session, 'Take 48151.')}`);
    gate.open();
    const trace = await user.run(session, model.on('Go.', callTool('calculator', { expression: '48151' }), say('No.')));
    expect(trace.calls[0].provenance).toMatchObject([{ value: '48151', source: null }]);
  });

  it('in a model call counts once, of many sent together, and lets the next run start', async () => {
    const { session, first, request } = await busySession();
    const next = await user.submit(session, model.on('Next.', say('Yes.')));
    const responses = await together(() => user.request('delete', `/runs/${first}`));
    expect(responses.map(({ status }) => status).sort()).toEqual([204, ...Array(7).fill(409)]);
    await user.ended(first, 'cancelled');
    await until('the model call to be dropped', () => request.dropped);
    await user.ended(next);
  });
});

it("a worker whose run was claimed by another can't write, even before the other has", async () => {
  const { first } = await busySession();
  const taken = await until('a takeover', async () => {
    await server.get(Database).query(`UPDATE runs SET lease_until = '-infinity' WHERE id = $1`, [first]);
    return server.get(Claims).claim(first, null);
  });
  const steps = numberSteps([{ step_type: 'run_cancelled', payload: {} }], taken.step_count);
  const append = (fence) =>
    server.get(JournalWriter).append({ run: taken, fence, stepCount: taken.step_count, steps, status: 'cancelled' });
  expect(await append(taken.fence - 1)).toBeUndefined();
  expect(await append(taken.fence)).toBeDefined();
});
