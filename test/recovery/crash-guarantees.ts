import { beforeAll, expect, test } from '@jest/globals';
import { Gate } from '../support/gate.js';
import { callTool, callTools, say, type Script, toolCall } from '../support/model/index.js';
import { stepsOf, textOf } from '../support/event-stream.js';
import { type Cluster, SLOW_MS } from './cluster.js';
import { iterationOf } from './shop.js';

const ANSWER = 'This answer is cut off halfway through.';

/** Leaves a run in each state, kills their process, starts another, and tests what became of them. */
export function testCrashGuarantees(
  cluster: Cluster,
  kill: () => Promise<unknown>,
  restart: () => Promise<unknown>,
): void {
  const { shop } = cluster;
  const runs: Record<string, string> = {};
  const scripts: Record<string, Script> = {};

  beforeAll(async () => {
    const [charging, looking, speaking] = [shop.hold('cut off'), shop.hold('repeated'), new Gate()];
    scripts.tools = shop.script(
      'Charge both.',
      callTools(toolCall('charge', { order: 'finished' }), toolCall('charge', { order: 'cut off' })),
    );
    scripts.lookup = shop.script('Look it up.', callTool('lookup', { order: 'repeated' }));
    scripts.speech = shop.script('Speak.', say(ANSWER, { pause: { gate: speaking, after: 2 } }));
    scripts.parked = shop.script('Refund it.', callTool('refund', { order: 'parked' }));
    for (const [name, script] of Object.entries(scripts)) runs[name] = await cluster.submit(script);
    const { session_id } = await cluster.user.get(`/runs/${runs.tools}/status`);
    runs.queued = await cluster.user.submit(session_id, (scripts.queued = shop.script('And then this.')));

    await Promise.all([charging.reached(), looking.reached(), speaking.reached()]);
    await cluster.stored(runs.tools!, 'tool_result');
    await cluster.stored(runs.parked!, 'needs_approval');
    const stream = await cluster.user.stream(runs.speech!);
    await stream.sees('content_delta');
    stream.close();
    await kill();
    for (const gate of [charging, looking, speaking]) gate.open();
    await restart();
  }, SLOW_MS);

  test('a run is taken over, and records run_resumed', async () => {
    expect((await cluster.user.ended(runs.tools!)).payloads('run_resumed')).toEqual([{ attempt: 2 }]);
  });

  test('a call that was cut off is not started again, and the model is told that it may have acted', async () => {
    expect((await cluster.user.ended(runs.tools!)).errors[1]).toBe('outcome_unknown');
    expect(shop.calls('cut off')).toHaveLength(1);
    expect(scripts.tools!.requests.at(-1)!.toolResults[1]).toMatch(/may have acted/);
  });

  test('a finished call is not repeated, nor a stored reply asked for again', async () => {
    expect((await cluster.user.ended(runs.tools!)).results[0].result).toBe('Receipt for finished');
    expect(shop.calls('finished')).toHaveLength(1);
    expect(scripts.tools!.requests.map(iterationOf)).toEqual([0, 1]);
  });

  test('an idempotent call is repeated with the same key', async () => {
    expect((await cluster.user.ended(runs.lookup!)).errors).toEqual([null]);
    const keys = shop.calls('repeated').map(({ headers }) => headers['idempotency-key']);
    expect(keys).toEqual([expect.any(String), keys[0]]);
  });

  test('a reply that was cut off is asked for again, and its first deltas are voided', async () => {
    const { steps } = await cluster.user.ended(runs.speech!);
    const frames = await cluster.user.frames(runs.speech!);
    expect(scripts.speech!.requests).toHaveLength(2);
    expect(textOf(frames)).toBe(ANSWER);
    expect(stepsOf(frames)).toEqual(steps);
  });

  test('a queued run keeps its place, and sees the run before it', async () => {
    await cluster.user.ended(runs.queued!);
    expect(scripts.queued!.requests[0]!.text).toContain('All done.');
  });

  test('a parked run stays parked, and its call runs once when approved', async () => {
    expect(await cluster.user.statusOf(runs.parked!)).toBe('needs_approval');
    expect(shop.calls('parked')).toHaveLength(0);
    await cluster.approve(runs.parked!);
    const { errors, types } = await cluster.user.ended(runs.parked!);
    expect(errors).toEqual([null]);
    expect(types).not.toContain('run_resumed');
    expect(shop.calls('parked')).toHaveLength(1);
  });
}
