import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { z } from 'zod';
import { Database } from '#database';
import { RunQueue } from '#runs';
import { callTool, say } from '../support/model/index.js';
import { useServer } from '../support/use-server.js';

let started: string[] = [];
const tool = (name, idempotent) => ({
  name,
  description: name,
  parameters: z.looseObject({}),
  idempotent,
  // Calls end in another order each time.
  run: ({ item }) => started.push(item) && sleep(started.length % 7).then(() => ({ item })),
});
const server = useServer({
  codeConfig: () => ({
    codeTools: [tool('charge', false), tool('lookup', true)],
    agents: { clerk: { code: true, tools: ['charge', 'lookup'], grounding: 'off', memory: false } },
  }),
});
const { model, user } = server;

const { tree: trees } = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 3, depthSize: 'xlarge' },
    fc.constantFrom('charge', 'lookup'),
    fc.tuple(fc.constantFrom('sequence', 'all', 'race'), tie('tree'), tie('tree')),
  ),
}));

/** An expression whose value is the same in any order of results, though its calls' arguments show the order and the clock. */
function expressionOf(tree, path = 'x'): string {
  if (typeof tree === 'string') return `call('${tree}', '${path}')`;
  const [first, second] = [expressionOf(tree[1], `${path}0`), expressionOf(tree[2], `${path}1`)];
  if (tree[0] === 'sequence') return `${first}.then(async (one) => [one, await ${second}])`;
  return `${tree[0] === 'all' ? 'Promise.all' : 'race'}([${first}, ${second}], '${path}')`;
}

const HELPERS = `
  const seen = [];
  const call = (name, item, more) =>
    tools[name]({ item, more, seen: seen.join(), now: Date.now(), random: Math.random() })
      .catch((error) => { if (error.code !== 'outcome_unknown') throw error; })
      .then(() => seen.push(item) && item);
  const race = async (both, item) => [await call('charge', item, await Promise.race(both)), await Promise.all(both)];`;

/** Leaves a run as a worker would have that died after one of its commits, and gives how many steps it keeps. */
async function cut(runId: string, choice: number): Promise<number> {
  const [{ step_count }] = await server.get(Database).query<never>(
    `WITH commits AS (
       SELECT max(seq) AS last FROM steps WHERE run_id = $1 GROUP BY xmin::text HAVING bool_and(step_type <> 'final_answer')
     ), kept AS (
       SELECT last FROM commits ORDER BY last OFFSET $2 % (SELECT count(*) FROM commits) LIMIT 1
     ), dropped AS (
       DELETE FROM steps USING kept WHERE run_id = $1 AND seq > last
     )
     UPDATE runs SET status = 'running', completed_at = NULL, lease_until = 'epoch', step_count = last, tokens_used =
       (SELECT sum((payload->>'tokens_used')::int) FROM steps WHERE run_id = $1 AND seq <= last AND step_type = 'llm_call')
     FROM kept WHERE id = $1 RETURNING step_count`,
    [runId, choice],
  );
  server.get(RunQueue).wake(runId);
  return step_count;
}

test('any script, cut off at any commit, gives the same result and makes only the calls that it still owes', async () => {
  let [serial, inDoubt] = [0, 0];
  const property = fc.asyncProperty(trees, fc.nat(1000), async (tree, choice) => {
    const code = `${HELPERS}\nreturn [Math.random(), await ${expressionOf(['race', tree, 'charge'])}];`;
    const script = model.on(`Run ${serial++}.`, ({ toolResults }) =>
      toolResults.length ? say('Done.') : callTool('run_code', { code }),
    );
    const original = await user.run(await user.newSessionWith('clerk'), script);
    expect(original.errors.filter(Boolean)).toEqual([]);

    started = [];
    const kept = original.steps.slice(0, await cut(original.id, choice));
    const resumed = await user.ended(original.id);
    const isKept = (type, id) => kept.some(({ step_type, payload }) => step_type === type && payload.call_id === id);
    const owed = original.calls
      .slice(1)
      .filter(({ call_id, name }) => !isKept(name === 'charge' ? 'tool_call' : 'tool_result', call_id));
    expect(resumed.results[0].result).toBe(original.results[0].result);
    expect(started.sort()).toEqual(owed.map((call) => call.arguments.item).sort());
    inDoubt += resumed.errors.filter(Boolean).length;
  });
  await fc.assert(property, { seed: 20270101, numRuns: 60, endOnFailure: true });
  expect(inDoubt).toBeGreaterThan(10);
}, 240_000);
