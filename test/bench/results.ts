import type { Sandbox } from '../support/sandbox.js';
import { Rig } from './rig.js';
import { percentile } from './timing.js';

const RESULT_LENGTH = 100_000;
const STEPS = 3;
const [WARM_UP_RUNS, RUNS] = [10, 40];

const timeOf = (index: number): Date => new Date(Date.UTC(2027, 0, 1) + index * 7_654_321);
const ITEMS = {
  orders: (index: number) =>
    JSON.stringify({
      id: `ORD-${55_000 + index}`,
      placed_at: timeOf(index),
      total: (1999 + index * 37) / 100,
      quantity: (index % 20) + 1,
      phone: `+1415555${1000 + index}`,
      status: 'shipped',
    }),
  prose: (index: number) =>
    JSON.stringify(
      `On ${timeOf(index).toLocaleDateString('en', { dateStyle: 'long' })} the shop sold ${index + 20} kettles for $${index}.50 each, and said that it would be glad to take any of them back within 30 days, at no cost to whoever had bought one.`,
    ),
};

function resultOf(item: (index: number) => string): string {
  let items = item(0);
  for (let index = 1; items.length < RESULT_LENGTH; index += 1) items += `,${item(index)}`;
  return `[${items}]`;
}

async function settings(sandbox: Sandbox) {
  const parameters = { type: 'object', properties: { expression: { type: 'string' } } };
  const tools = Object.entries(ITEMS).map(([name, item]) => {
    const body = resultOf(item);
    sandbox.outside.on(`POST /${name}`, () => ({ body }));
    return [name, { description: name, url: `${sandbox.outside.url}/${name}`, parameters }];
  });
  sandbox.writeConfigFile({ httpTools: Object.fromEntries(tools) });
  return { CONTEXT_TOKENS: '1000000', MEMBER_TOOLS: '*' };
}

/** Each result is indexed, since the call or the answer after it holds a figure. */
export function results(): Promise<void> {
  return Rig.use(async (rig) => {
    for (const tool of Object.keys(ITEMS)) {
      const times: number[] = [];
      for (const session of await rig.newSessions(WARM_UP_RUNS + RUNS, tool)) {
        const start = performance.now();
        await rig.follow(await rig.submit(session, { steps: STEPS, tool }));
        times.push((performance.now() - start) / STEPS);
      }
      console.log(`A step with 100 kB of ${tool}: p50 ${percentile(times.slice(WARM_UP_RUNS), 0.5).toFixed(1)} ms`);
    }
  }, settings);
}
