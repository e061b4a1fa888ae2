import { setTimeout as sleep } from 'node:timers/promises';
import { Sandbox } from '../support/sandbox.js';
import { query } from '../support/stores/index.js';
import { until } from '../support/until.js';
import { Audit } from './audit.js';
import { Cluster, PUBLIC_URL } from './cluster.js';
import { Customers } from './customers.js';
import { Dice } from './dice.js';
import { auditErrands, isSettled } from './errand-audit.js';
import { Errands } from './errands.js';
import { Faults, nameOf, ROUND } from './faults.js';
import { Guards } from './guards.js';
import { LongWork } from './long-work.js';
import { readOptions } from './options.js';
import { People } from './people.js';
import { Shop } from './shop.js';
import { SignIns } from './sign-ins.js';

const RUNS_PER_ROUND = 350;
/** Each fault has a wave of runs, which arrive before it and during it. */
const WAVE_MS = 3000;
const ORDERS_PER_ERRAND = 6;
const ALARMS_PER_ROUND = 20;
/** A renewal that a kill cut off holds its user's calls up for half of this. */
const SETTLE_SECONDS = 60;
const MIN_LANDED_SHARE = 0.8;

const { runs, seed } = readOptions();
const dice = new Dice(seed);
const rounds = Math.ceil(runs / RUNS_PER_ROUND);
const schedule = Array.from({ length: rounds }, (_, round) => dice.shuffle(`round ${round}`, ROUND)).flat();
const limitSeconds = 180 + 240 * rounds;
const sandbox = new Sandbox();
const cluster = new Cluster(sandbox);
const seconds = (): number => Math.round(performance.now() / 1000);

/** Gives the names of the faults that landed. */
async function wreak(
  faults: Faults,
  customers: Customers,
  errands: Errands,
  others: (Guards | People | SignIns)[],
  longWork: LongWork,
): Promise<string[]> {
  const landed: string[] = [];
  const agents = [errands, ...others, longWork];
  for (const [index, fault] of schedule.entries()) {
    const wave = Math.round((runs * (index + 1)) / schedule.length) - customers.orders.length;
    for (let each = 0; each < wave; each++) {
      void customers.place((WAVE_MS * each) / wave);
      agents[each % ORDERS_PER_ERRAND]?.place((WAVE_MS * each) / wave);
    }
    await sleep(dice.between(`strike ${index}`, 500, 2000));
    const hasLanded = await faults.strike(fault, dice.between(`outage ${index}`, 500, 5000));
    if (hasLanded) landed.push(nameOf(fault));
    console.log(`${seconds()} s: ${nameOf(fault)}${hasLanded ? '' : ' missed'}, ${customers.waiting} runs open`);
  }
  longWork.mayDeployAgain = false;
  // The audit counts whatever is still open as lost.
  await errands.stopTickers();
  const isOver = async (): Promise<boolean> =>
    !customers.waiting && agents.every(({ busy }) => !busy) && isSettled(sandbox.databaseUrl!);
  await until('the runs to end', isOver, SETTLE_SECONDS).catch(() => undefined);
  errands.end();
  await cluster.healthy();
  return landed;
}

async function passes(): Promise<boolean> {
  console.log(`${runs} runs and ${schedule.length} faults, with --seed ${seed}`);
  await sandbox.start();
  const customers = new Customers(cluster);
  const errands = new Errands(sandbox, customers, dice);
  const guards = new Guards(sandbox, customers, dice);
  const people = new People(customers, dice);
  const signIns = new SignIns(customers, dice);
  await signIns.tracker.start(PUBLIC_URL);
  const longWork = new LongWork(sandbox, customers, dice);
  const shop = new Shop(sandbox, dice, errands, guards, people, signIns, longWork);
  await cluster.start();
  await customers.register();
  await longWork.begin();
  await errands.begin(ALARMS_PER_ROUND * rounds, (schedule.length * WAVE_MS) / 1000);
  const faults = new Faults(sandbox, cluster, shop, customers, errands, guards);
  const landed = await wreak(faults, customers, errands, [guards, people, signIns], longWork);
  const ofErrands = await auditErrands(errands, ALARMS_PER_ROUND * rounds, sandbox.databaseUrl!);
  const stored = await query(sandbox.databaseUrl!, 'SELECT id FROM runs WHERE agent IS NULL');
  const audit = await new Audit(customers, shop.effects).run(stored.map(({ id }) => id));

  const perFault = [...new Set(ROUND.map(nameOf))].map(
    (name) => [name, landed.filter((each) => each === name).length] as const,
  );
  const counts = {
    runs: customers.orders.length,
    'requests to tools': shop.effects.length,
    faults: landed.length,
    ...audit.counts,
    'streams resumed': customers.resumedStreams,
    ...ofErrands.counts,
    ...(await guards.audit()),
    ...(await people.audit(sandbox.databaseUrl!)),
    ...(await signIns.audit(sandbox.databaseUrl!)),
    ...(await longWork.audit()),
  };
  const violations = {
    ...audit.violations,
    ...ofErrands.violations,
    ...guards.violations,
    ...people.violations,
    ...signIns.violations,
    ...longWork.violations,
    'invalid requests to the model': sandbox.model.problems,
    'bad exits': cluster.badExits,
  };
  console.log(`\n${perFault.map(([name, count]) => `${name} ${count}`).join(', ')}\n`);
  for (const [name, count] of Object.entries(counts)) console.log(`${name.padEnd(34)}${count}`);
  console.log();
  for (const [name, found] of Object.entries(violations)) {
    console.log(`${name.padEnd(34)}${found.length}`);
    for (const example of found.slice(0, 3)) console.log(`  ${example}`);
  }

  // With too little harm done, finding nothing wrong would mean nothing.
  const wanted = [
    'takeovers',
    'outcome_unknown',
    'idempotent repeats',
    'streams resumed',
    'callbacks',
    'guarded runs taken over',
    'refused by a new rule',
    'messages that joined a run',
    'runs that staff cut short',
    'calls woken by a sign-in',
    'users renewed on two workers',
    'workflows that a deploy reordered',
  ] as const;
  const tooFew = [
    ...(landed.length < schedule.length * MIN_LANDED_SHARE ? ['faults'] : []),
    ...perFault.flatMap(([name, count]) => (count ? [] : name)),
    ...wanted.filter((name) => counts[name] < rounds),
  ];
  if (tooFew.length) console.log(`\nToo few to judge by: ${tooFew.join(', ')}`);
  return !tooFew.length && Object.values(violations).every((found) => !found.length);
}

const outOfTime = sleep(limitSeconds * 1000).then(() => Promise.reject(new Error(`Not done in ${limitSeconds} s.`)));
const hasPassed = await Promise.race([passes(), outOfTime]).catch((error: unknown) => console.error(error));
console.log(`\n${hasPassed ? 'Passed' : 'Failed'} in ${seconds()} s, with --runs ${runs} --seed ${seed}`);
await cluster.stop();
await sandbox.stop();
// Clients of runs that never ended are still trying.
process.exit(hasPassed ? 0 : 1);
