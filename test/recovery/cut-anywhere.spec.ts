import { beforeAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Database } from '#database';
import { RunQueue } from '#runs';
import { type Call, callTools, say, toolCall } from '../support/model/index.js';
import { ENDINGS, type Step, type Trace } from '../support/trace.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';
import { iterationOf, Shop } from './shop.js';

const server = useServer();
const { user, sandbox } = server;
const shop = new Shop(sandbox);

beforeAll(async () => {
  shop.open();
  await server.restart();
}, 120_000);

const CALLS = {
  charge: (order) => toolCall('charge', { order }),
  lookup: (order) => toolCall('lookup', { order }),
  approved: (order) => toolCall('refund', { order }),
  denied: (order) => toolCall('refund', { order: `deny ${order}` }),
  assumed: (order) => toolCall('charge', { order, grounding: 'assumed' }),
  unknown: (order) => toolCall('teleport', { order }),
  unreadable: () => ({ name: 'charge', arguments: '{"order": ' }),
} satisfies Record<string, (order: string) => Call>;

const kinds = fc.constantFrom(...(Object.keys(CALLS) as (keyof typeof CALLS)[]), 'charge', 'lookup');
const plans = fc.record({
  iterations: fc.array(fc.array(kinds, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 3 }),
  endsOnQuestion: fc.boolean(),
});

/** Decides each approval as it comes, until the run ends. */
async function finish(runId: string): Promise<Trace> {
  await until('the run to end', async () => {
    const status = await user.statusOf(runId);
    if (status !== 'needs_approval') return Object.values(ENDINGS).includes(status);
    const steps: Step[] = await user.get(`/runs/${runId}/steps`);
    for (const { call_id, arguments: args } of undecidedIn(steps))
      await user.expect(204, 'post', `/runs/${runId}/approvals/${call_id}`, {
        approved: !args.order.startsWith('deny'),
      });
  });
  return user.ended(runId, null);
}

function idsOf(steps: Step[], type: string): string[] {
  return steps.filter(({ step_type }) => step_type === type).map(({ payload }) => payload.call_id);
}

function undecidedIn(steps: Step[]) {
  const decided = idsOf(steps, 'approval');
  return steps.flatMap(({ step_type, payload }) =>
    step_type === 'needs_approval' && !decided.includes(payload.call_id) ? payload : [],
  );
}

/** How many steps the run had before each of its commits. Rows of one commit share `xmin`. */
async function commitBoundaries(runId: string): Promise<number[]> {
  const sql = 'SELECT min(seq) - 1 AS count FROM steps WHERE run_id = $1 GROUP BY xmin::text ORDER BY 1';
  return (await server.get(Database).query<{ count: number }>(sql, [runId])).map(({ count }) => count);
}

/** A run in a new session, as a worker would have left it had it died after storing `kept`. */
async function copyUpTo(originalId: string, kept: Step[], message: string): Promise<string> {
  const isParked = undecidedIn(kept).length > 0;
  const [copy] = await server.get(Database).query<{ id: string }>(
    `WITH session AS (
       UPDATE sessions SET last_turn = 1 WHERE id = $3 RETURNING id, user_id
     ), kept AS (
       SELECT * FROM steps WHERE run_id = $1 AND seq <= $2
     ), run AS (
       INSERT INTO runs (session_id, user_id, turn, user_message, is_answer, options, request_id, status, is_parked, lease_until, step_count, tokens_used)
       SELECT id, user_id, 1, $4, false, '{}', 'cut', $5, $5 = 'needs_approval', $6, $2, (SELECT coalesce(sum((payload->>'tokens_used')::int), 0) FROM kept WHERE step_type = 'llm_call')
       FROM session RETURNING id
     ), copied AS (
       INSERT INTO steps (run_id, seq, size, occurred_at, step_type, payload, detail)
       SELECT run.id, seq, size, occurred_at, step_type, payload, detail FROM run, kept
     )
     SELECT id FROM run`,
    [
      originalId,
      kept.length,
      await user.newSession(Shop.TOOLS),
      message,
      isParked ? 'needs_approval' : 'running',
      isParked ? null : new Date(0),
    ],
  );
  server.get(RunQueue).wake(copy!.id);
  return copy!.id;
}

test('a run that is cut at any commit resumes to a sound journal, repeats no effect, and leaves a valid history', async () => {
  let serial = 0;
  const errorsSeen = new Set<string | null>();
  const property = fc.asyncProperty(plans, async ({ iterations, endsOnQuestion }) => {
    const replies = [
      ...iterations.map((calls, i) => callTools(...calls.map((kind, j) => CALLS[kind](`order ${i}.${j}`)))),
      endsOnQuestion ? callTools(toolCall('ask_user', { question: 'Which one?' })) : say('All done.'),
    ];
    const newScript = () => shop.script(`Run ${serial++}.`, ...replies);
    const original = await finish(await user.submit(await user.newSession(Shop.TOOLS), newScript()));
    expect(original.run.status).toBe(endsOnQuestion ? 'needs_input' : 'completed');

    const resumeAfter = async (count: number) => {
      const [kept, script] = [original.steps.slice(0, count), newScript()];
      const resumed = await finish(await copyUpTo(original.id, kept, script.message));
      expect(resumed.steps.slice(0, count)).toEqual(kept);
      expect(resumed.steps.at(-1)!.payload).toEqual(original.steps.at(-1)!.payload);
      expect(script.requests.map(iterationOf)).toEqual([...replies.keys()].slice(idsOf(kept, 'llm_call').length));

      const [recorded, finished] = [idsOf(kept, 'tool_call'), idsOf(kept, 'tool_result')];
      const expected = original.calls.map(({ call_id, name }, index) => {
        const error = original.errors[index]!;
        if (error !== null || finished.includes(call_id)) return { error, starts: 0 };
        const mayHaveActed = recorded.includes(call_id) && name !== 'lookup';
        return mayHaveActed ? { error: 'outcome_unknown', starts: 0 } : { error, starts: 1 };
      });
      const startsOf = (order?: string) =>
        shop.calls(order ?? '').filter(({ headers }) => headers['x-agentcore-run-id'] === resumed.id).length;
      expect(
        resumed.calls.map((call, index) => ({ error: resumed.errors[index], starts: startsOf(call.arguments?.order) })),
      ).toEqual(expected);
      for (const error of resumed.errors) errorsSeen.add(error);

      // The model refuses an invalid history, which would fail this run.
      const next = sandbox.model.on(`Run ${serial++}.`, say('Carried on.'));
      await user.run(resumed.run.session_id, next);
      expect(next.requests[0]!.toolResults).toHaveLength(original.calls.length + Number(endsOnQuestion));
    };
    await Promise.all((await commitBoundaries(original.id)).map(resumeAfter));
  });
  await fc.assert(property, { seed: 20261225, numRuns: 12 });
  expect([...errorsSeen]).toEqual(expect.arrayContaining([null, 'outcome_unknown', 'denied']));
}, 240_000);
