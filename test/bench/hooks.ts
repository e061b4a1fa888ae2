import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Rig } from './rig.js';
import { percentile } from './timing.js';

const ROUNDS = 30;
const MOST_GROWTH = 1.1;

const CONFIG = `
  const nothing = async () => undefined;
  const hooks = { message: nothing, prepare: nothing, call: nothing, result: nothing, reply: nothing };
  export default { agents: { bare: { tools: ['calculator'] }, hooked: { tools: ['calculator'], hooks } } };`;

/** The two agents take turns on one server, since the machine's speed varies by more than the hooks cost. */
export function hooks(): Promise<void> {
  const measure = async (rig: Rig) => {
    const gaps = { bare: [] as number[], hooked: [] as number[] };
    for (const agent of Object.keys(gaps)) await rig.load(200, 8, { steps: 5 }, agent);
    for (let round = 0; round < ROUNDS; round++) {
      for (const [agent, measured] of Object.entries(gaps)) {
        await rig.load(5, 1, { steps: 5 }, agent);
        measured.push(...rig.model.gaps);
      }
    }
    const [bare, hooked] = [percentile(gaps.bare, 0.5), percentile(gaps.hooked, 0.5)];
    console.log(`Step gap p50: ${bare.toFixed(2)} ms, and ${hooked.toFixed(2)} ms with five hooks that give nothing`);
    assert(hooked <= bare * MOST_GROWTH, 'The hooks add more than a tenth.');
  };
  return Rig.use(measure, async ({ folder }) => {
    const CONFIG_FILE = join(folder, 'agentcore.config.mjs');
    writeFileSync(CONFIG_FILE, CONFIG);
    return { CONFIG_FILE };
  });
}
