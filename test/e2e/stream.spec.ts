import { once } from 'node:events';
import { get, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { HttpAdapterHost } from '@nestjs/core';
import { Database } from '#database';
import { RunStreams } from '#runs';
import { Client } from '../support/client.js';
import { EventStream, stepsOf, textOf } from '../support/event-stream.js';
import { Gate } from '../support/gate.js';
import { callTool, httpError, say, toolCall } from '../support/model/index.js';
import { assertRefused } from '../support/refusal.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer();
const { guest, user, model } = server;

const ANSWER = 'Twelve dozen is 144,\n\nwhich is called a gross. 🎉';
const CALL = toolCall('calculator', { expression: '12 * 12' });

/** Starts a run that calls a tool, then stops two pieces into its answer. */
async function startPaused() {
  const gate = new Gate();
  const script = model.on('A dozen dozen?', { calls: [CALL] }, say(ANSWER, { pause: { gate, after: 2 } }));
  const id = await user.submit(await user.newSession(['calculator']), script);
  await gate.reached();
  return { id, gate };
}

/** What a stream amounts to, however its deltas were merged. */
function gist(frames) {
  const calls = frames.filter(({ event }) => event === 'tool_call_delta');
  return {
    steps: stepsOf(frames),
    text: textOf(frames),
    calls: calls.map(({ data }) => data.delta).join(''),
    last: frames.at(-1).data,
  };
}

async function expectWhole(id, frames) {
  const { steps } = await user.ended(id);
  expect(gist(frames)).toEqual({ steps, text: ANSWER, calls: CALL.arguments, last: { status: 'completed' } });
}

// Opened first and checked last, so that the other tests fill the wait for a heartbeat.
let quiet;
beforeAll(async () => {
  const run = await startPaused();
  quiet = { ...run, stream: await user.stream(run.id) };
});

describe('a live stream', () => {
  it('replays what has happened, shows text while it is written, and closes after done', async () => {
    const { id, gate } = await startPaused();
    const stream = await user.stream(id);
    expect(stream.response.headers).toMatchObject({
      'content-type': expect.stringContaining('text/event-stream'),
      'x-accel-buffering': 'no',
    });
    await until('the first two pieces', () => textOf(stream.frames) === 'Twelve dozen');
    gate.open();

    const frames = await stream.toEnd();
    await expectWhole(id, frames);
    expect(frames.map(({ event }) => event).filter((event, index, all) => event !== all[index - 1])).toEqual([
      ...['tool_call_delta', 'llm_call', 'tool_call', 'tool_result'],
      ...['content_delta', 'llm_call', 'final_answer', 'done'],
    ]);
    expect(frames[0]!.data).toEqual({ iteration: 0, index: 0, name: 'calculator', delta: expect.any(String) });
    expect((await stream.sees('content_delta')).data).toEqual({ iteration: 1, delta: expect.any(String) });
    expect(new Set(frames.flatMap((frame) => frame.id ?? [])).size).toBe(frames.length);
  });

  it('goes on from where a client hung up, which cancels nothing', async () => {
    const { id, gate } = await startPaused();
    const first = await user.stream(id);
    await first.sees('content_delta');
    const before = first.close();
    const second = await user.stream(id, before.at(-1)!.id);
    gate.open();
    await expectWhole(id, [...before, ...(await second.toEnd())]);
  });

  it('is whole for every subscriber, whenever it joins', async () => {
    const script = model.on('Quick.', { calls: [CALL], pieceLength: 1 }, say(ANSWER, { pieceLength: 1 }));
    const id = await user.submit(await user.newSession(['calculator']), script);
    const streams: EventStream[] = [];
    while (streams.length < 20) streams.push(await user.stream(id));
    for (const stream of streams) await expectWhole(id, await stream.toEnd());
  });

  it('can be opened while the run is queued, and ends if it is cancelled', async () => {
    const { id, gate } = await startPaused();
    const queued = await user.submit((await user.get(`/runs/${id}/status`)).session_id, 'Later.');
    const stream = await user.stream(queued);
    await user.expect(204, 'delete', `/runs/${queued}`);
    expect(await stream.toEnd()).toMatchObject([
      { event: 'run_cancelled' },
      { event: 'done', data: { status: 'cancelled' } },
    ]);
    gate.open();
    await user.ended(id);
  });

  it.each([
    ['failed', httpError(400), 'run_failed'],
    ['needs_input', callTool('ask_user', { question: 'Which?' }), 'needs_input'],
  ])('ends with done when the run is %s', async (status, reply, event) => {
    const frames = await user.frames(await user.submit(await user.newSession(), model.on('Go.', reply)));
    expect(frames.slice(-2)).toMatchObject([{ event }, { event: 'done', data: { status } }]);
  });
});

describe('the stream of an ended run', () => {
  let id, live;
  beforeAll(async () => {
    const run = await startPaused();
    const stream = await user.stream((id = run.id));
    await stream.sees('content_delta');
    run.gate.open();
    live = await stream.toEnd();
  });
  const resume = (lastEventId) => user.request('get', `/runs/${id}/stream`).set('Last-Event-ID', lastEventId);

  it("gives exactly what follows each frame's id, whether that was seen live or replayed", async () => {
    for (const frames of [live, await user.frames(id)]) {
      for (let seen = 1; seen < frames.length; seen++) {
        await expectWhole(id, [...frames.slice(0, seen), ...(await user.frames(id, frames[seen - 1].id))]);
      }
    }
  });

  it("gives 204 for the done frame's id, which stops an EventSource", async () => {
    expect((await resume(live.at(-1).id)).status).toBe(204);
  });

  it('gives 400 for an unreadable id', () => assertRefused(resume('where I was'), 400));

  it('gives 401 with no token', () => assertRefused(guest.request('get', `/runs/${id}/stream`), 401));

  it('replays several megabytes of frames whole', async () => {
    const text = 'All work and no play. '.repeat(85_000);
    const trace = await user.run(await user.newSession(), model.on('Write.', say(text, { pieceLength: 20_000 })));
    const frames = await user.frames(trace.id);
    expect([textOf(frames).length, stepsOf(frames).length, frames.at(-1)!.event]).toEqual([text.length, 2, 'done']);
  });
});

describe('stream_url', () => {
  const submit = async () => {
    const { message } = model.on('Hello.', say('Hello there.'));
    const accepted = await user.expect(202, 'post', `/sessions/${await user.newSession()}/run`, { message });
    await user.ended(accepted.run_id);
    return accepted;
  };

  it("opens its run's stream with no header", async () => {
    const stream = await EventStream.open(server.url + (await submit()).stream_url);
    expect(textOf(await stream.toEnd())).toBe('Hello there.');
  });

  it('opens nothing else, and no other token works in a URL', async () => {
    const [{ run_id, stream_url }, other] = [await submit(), await submit()];
    const ticket = new URL(stream_url, server.url).searchParams.get('ticket')!;
    for (const request of [
      guest.request('get', `/runs/${other.run_id}/stream?ticket=${ticket}`),
      guest.request('get', `/runs/${run_id}/steps?ticket=${ticket}`),
      guest.request('get', `/runs/${run_id}/stream?ticket=${user.token}`),
      new Client(server, ticket).request('get', '/sessions'),
    ]) {
      expect([401, 403, 404]).toContain((await request).status);
    }
  });
});

describe('a quiet stream', () => {
  it('gets comments, which are no frames', async () => {
    const { id, gate, stream } = quiet;
    // One comment may come as the stream opens.
    await until('two comments', async () => {
      // The streams' clock, wound on by a second.
      await server.get(RunStreams)['tick']();
      return stream.comments.length >= 2;
    });
    gate.open();
    await expectWhole(id, await stream.toEnd());
  });
});

describe('a long response', () => {
  const LENGTH = 100_000;
  /** More than the sockets' own buffers take. */
  const COUNT = 150;
  let [session, runId] = ['', ''];

  beforeAll(async () => {
    session = await user.newSession();
    runId = (await user.run(session, model.on('a'.repeat(LENGTH), say('b'.repeat(LENGTH), { pieceLength: LENGTH }))))
      .id;
    const sql = (statement: string) => server.get(Database).query(statement, [runId]);
    const columns = 'session_id, user_id, user_message, is_answer, options, request_id, status, ending, completed_at';
    await sql(`INSERT INTO runs (turn, ${columns})
      SELECT n, ${columns} FROM runs, generate_series(2, ${COUNT}) AS n WHERE id = $1`);
    await sql(`UPDATE sessions SET last_turn = ${COUNT} WHERE id = (SELECT session_id FROM runs WHERE id = $1)`);
    await sql(`UPDATE steps SET seq = ${COUNT} WHERE run_id = $1 AND seq = 2`);
    await sql(`INSERT INTO steps (run_id, seq, size, occurred_at, step_type, payload)
      SELECT run_id, n, size, occurred_at, step_type, payload FROM steps, generate_series(2, ${COUNT - 1}) AS n
      WHERE run_id = $1 AND seq = 1`);
    await sql(`UPDATE runs SET step_count = ${COUNT} WHERE id = $1`);
  });

  it.each([
    ['steps', () => `/runs/${runId}/steps`, /"seq":/g, COUNT],
    ['a stream', () => `/runs/${runId}/stream`, /"seq":/g, COUNT],
    ['messages', () => `/sessions/${session}/messages`, /"role":/g, 2 * COUNT],
  ])('of %s waits in the database while it is unread, and then comes whole', async (_, path, item, count) => {
    const served = once(server.get(HttpAdapterHost).httpAdapter.getHttpServer(), 'request');
    // A new connection: the system may have grown a used one's buffer to hold the whole response.
    const request = get(server.url + path(), { agent: false, headers: { authorization: `Bearer ${user.token}` } });
    const [unread] = (await once(request, 'response')) as [IncomingMessage];
    const response = (await served)[1] as ServerResponse;
    await until('the server to wait for its client', () => response.listenerCount('drain') && response.writableLength);
    // A whole run's worth of time, in which a server that did not wait would write on.
    await user.run(await user.newSession(), model.on('Hi.', say('Hello.')));
    expect(response.writableEnded).toBe(false);
    expect(response.writableLength).toBeLessThan(4 * LENGTH);
    expect((await text(unread)).match(item)).toHaveLength(count);
  });

  it('of messages is paged exactly, though a page takes many reads', async () => {
    const pages = await user.pages(`/sessions/${session}/messages?limit=101`);
    expect(pages.map(({ length }) => length)).toEqual([101, 101, 98]);
    expect(pages.flatMap((page) => page.map(({ content }) => content[0])).join('')).toBe('ab'.repeat(COUNT));
  });
});
