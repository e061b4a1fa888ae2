import { afterEach, describe, expect, it, jest } from '@jest/globals';
import { DeltaLog } from '../../libs/runs/src/live/delta-log.js';
import { LiveFeed } from '../../libs/runs/src/live/live-feed.js';
import { stepsOf, textOf } from '../support/event-stream.js';
import { Gate } from '../support/gate.js';
import { callTool, say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer();
const { model, user } = server;
afterEach(() => void jest.restoreAllMocks());

/** Plays a worker whose line to Redis is slow: what it sends arrives, in order, when this is called. */
function holdAnnouncements() {
  const feed = server.get(LiveFeed);
  const held = [];
  const spies = ['announceDeltas', 'announceSteps'].map((method) =>
    jest.spyOn(feed, method).mockImplementation((...args) => held.push(() => feed[method](...args))),
  );
  return () => {
    for (const spy of spies) spy.mockRestore();
    for (const send of held) send();
  };
}

/** Opens the stream, and waits until it has looked for deltas. */
async function openStream(id) {
  const read = jest.spyOn(server.get(DeltaLog), 'read');
  const opening = user.stream(id);
  await until('a read of deltas', () => read.mock.results.length);
  await read.mock.results[0].value;
  return { opening };
}

describe('a step that is stored before its deltas are kept', () => {
  it('is sent after them, while the run goes on', async () => {
    const [arrive, gate] = [holdAnnouncements(), new Gate()];
    const sum = callTool('calculator', { expression: '1 + 1' }, { content: 'Adding. ' });
    const script = model.on('Go.', sum, say('Two.', { pause: { gate } }));
    const id = await user.submit(await user.newSession(['calculator']), script);
    await gate.reached();
    const { opening } = await openStream(id);
    arrive();
    gate.open();
    const frames = await (await opening).toEnd();
    expect(textOf(frames)).toBe('Adding. Two.');
    expect(frames).toEqual(await user.frames(id));
  });

  it('is sent after them, when the run has ended', async () => {
    const arrive = holdAnnouncements();
    const { id } = await user.run(await user.newSession(), model.on('Go.', say('All of it.')));
    const { opening } = await openStream(id);
    arrive();
    expect(textOf(await (await opening).toEnd())).toBe('All of it.');
  });

  it('is sent without them if they never come', async () => {
    holdAnnouncements();
    const { id, steps } = await user.run(await user.newSession(), model.on('Go.', say('All of it.')));
    const frames = await user.frames(id);
    expect([textOf(frames), stepsOf(frames)]).toEqual(['', steps]);
  });
});
