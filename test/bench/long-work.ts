import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Json } from '../support/json.js';
import { callTool, say } from '../support/model/index.js';
import type { Sandbox } from '../support/sandbox.js';
import { until } from '../support/until.js';
import { Rig } from './rig.js';
import { percentile } from './timing.js';

const ROUNDS = 5;
const MOST_MS_PER_CALL = 3;
/** For ten times the work. */
const MOST_GROWTH = 12;
const CONFIG = `
  import { z } from '${import.meta.resolve('zod')}';
  const tool = { description: 'A tool.', parameters: z.object({ n: z.number().optional() }), run: () => 'Done.' };
  export default {
    codeTools: [{ ...tool, name: 'instant' }, { ...tool, name: 'guarded', approval: true }],
    agents: { clerk: { code: true, tools: ['instant', 'guarded'], memory: false } },
    workflows: [{ name: 'count', run: async ({ steps }, flow) => { for (let n = 0; n < steps; n++) await flow.step('step ' + n, () => n); } }],
  };`;

async function settings({ folder, model }: Sandbox) {
  const CONFIG_FILE = join(folder, 'agentcore.config.mjs');
  writeFileSync(CONFIG_FILE, CONFIG);
  model.otherwise = ({ prompt, toolResults }) =>
    toolResults.length ? say('Done.') : callTool('run_code', { code: prompt });
  return { CONFIG_FILE, OPENAI_BASE_URL: model.baseUrl };
}

/** The median of each figure, after a round that is not counted. */
async function medians(measure: () => Promise<number[]>): Promise<number[]> {
  const rounds: number[][] = [];
  while (rounds.length <= ROUNDS) rounds.push(await measure());
  return rounds[0]!.map((_, index) =>
    percentile(
      rounds.slice(1).map((figures) => figures[index]!),
      0.5,
    ),
  );
}

async function stepsOnce(rig: Rig, runId: string, status: string): Promise<Json[]> {
  await until(status, async () => JSON.parse(await rig.send(`/runs/${runId}/status`)).status === status, 120);
  return rig.sql('SELECT step_type, payload, occurred_at FROM steps WHERE run_id = $1 ORDER BY seq', [runId]);
}

/** The time of a script's calls, one after another, and that from an approval after them until it has been replayed. */
async function timeScript(rig: Rig, calls: number): Promise<number[]> {
  const [session] = await rig.newSessions(1, undefined, 'clerk');
  const message = `for (let n = 1; n < ${calls}; n++) await tools.instant({ n });\nawait tools.guarded({});`;
  const { run_id } = JSON.parse(await rig.send(`/sessions/${session}/run`, { message }));
  const { call_id } = (await stepsOnce(rig, run_id, 'needs_approval')).at(-1).payload;
  await rig.send(`/runs/${run_id}/approvals/${call_id}`, { approved: true });
  const steps = await stepsOnce(rig, run_id, 'completed');
  assert(steps.every(({ payload }) => !payload.error));
  const timeOf = (type) => steps.find(({ step_type }) => step_type === type).occurred_at;
  const replayedAt = steps.findLast(({ step_type }) => step_type === 'tool_result').occurred_at;
  return [timeOf('needs_approval') - timeOf('tool_call'), replayedAt - timeOf('approval')];
}

export function scripts(): Promise<void> {
  return Rig.use(async (rig) => {
    await rig.sql(`UPDATE users SET role = 'admin'`);
    const times: Record<number, number[]> = {};
    for (const calls of [1000, 300, 100]) {
      const [first, again] = (times[calls] = await medians(() => timeScript(rig, calls)));
      console.log(`${calls} calls: ${first} ms, ${(first! / calls).toFixed(2)} ms each, and ${again} ms to replay`);
    }
    assert(times[300]![0]! <= 300 * MOST_MS_PER_CALL, 'A call takes too long.');
    assert(
      times[1000]!.every((ms, index) => ms <= MOST_GROWTH * times[100]![index]!),
      'It grows too fast.',
    );
  }, settings);
}

export function workflows(): Promise<void> {
  return Rig.use(async (rig) => {
    await rig.sql(`UPDATE users SET role = 'admin'`);
    const time = async (steps: number): Promise<number> => {
      const { run_id } = JSON.parse(await rig.send('/workflows/count/runs', { input: { steps } }));
      const stored = await stepsOnce(rig, run_id, 'completed');
      return stored.at(-1).occurred_at - stored[0].occurred_at;
    };
    const [few, many] = await medians(async () => [await time(500), await time(5000)]);
    console.log(`500 steps: ${few} ms. 5,000 steps: ${many} ms, ${(many! / 5000).toFixed(2)} ms each`);
    assert(many! <= MOST_GROWTH * few!, 'It grows too fast.');
  }, settings);
}
