import { Argument, Command } from 'commander';
import { needStores } from '../support/stores/index.js';
import { FAIRNESS } from './fairness.js';
import { history } from './history.js';
import { hooks } from './hooks.js';
import { knowledge, tenantSearch } from './knowledge.js';
import { lists, tenantLists } from './lists.js';
import { soak, steps, waiting } from './load.js';
import { scripts, workflows } from './long-work.js';
import { memory } from './memory.js';
import { results } from './results.js';
import { scale } from './scale.js';
import { start } from './start.js';
import { describeMachine } from './timing.js';
import { waits } from './waits.js';
import { widgets } from './widgets.js';

const BENCHMARKS: Record<string, () => Promise<void>> = {
  steps,
  hooks,
  results,
  scale,
  waiting,
  soak,
  history,
  lists,
  waits,
  scripts,
  workflows,
  widgets,
  memory,
  knowledge,
  'tenants:lists': tenantLists,
  'tenants:search': tenantSearch,
  start,
  ...FAIRNESS,
};

const command = new Command('npm run bench --')
  .description('Measures the built server against an instant model. A missed target is a failure.')
  .addArgument(
    new Argument('[names...]', 'which ones (default: all)').choices([...Object.keys(BENCHMARKS), 'fairness']),
  )
  .parse();
needStores(command);

console.log(describeMachine());
const chosen = command.args.flatMap((name) => (name === 'fairness' ? Object.keys(FAIRNESS) : name));
for (const name of chosen.length ? chosen : Object.keys(BENCHMARKS)) {
  console.log(`\n== ${name}`);
  await BENCHMARKS[name]!().catch((error: unknown) => {
    console.error(error);
    process.exitCode = 1;
  });
}
