import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Scrape } from '../support/scrape.js';
import { until } from '../support/until.js';
import { Rig } from './rig.js';
import { percentile } from './timing.js';

const [WAITS, SCHEDULES] = [100_000, 10_000];
const IDLE_SECONDS = 15;
const ROUNDS = 7;
const RUNS_PER_ROUND = 50;
const MOST_SLOWDOWN = 1.5;
/** Of a core, or in ms: below this a ratio is noise. */
const SLACK = 0.5;

const COPY_PARKED_RUN = `
  WITH made AS (
    INSERT INTO sessions (user_id, name, last_turn) SELECT user_id, 'Waiting', 1 FROM runs, generate_series(1, ${WAITS})
    WHERE id = $1 RETURNING id
  ), copied AS (
    INSERT INTO runs (session_id, user_id, turn, user_message, is_answer, options, request_id, status, is_parked, step_count)
    SELECT made.id, user_id, turn, user_message, is_answer, options, request_id, status, is_parked, step_count
    FROM runs, made WHERE runs.id = $1 RETURNING id
  ), stepped AS (
    INSERT INTO steps (run_id, seq, size, occurred_at, step_type, payload, detail)
    SELECT copied.id, seq, size, occurred_at, step_type, payload, detail FROM copied, steps WHERE run_id = $1
  )
  INSERT INTO waits (run_id, call_id, kind, user_id, seq, expires_at)
  SELECT copied.id, call_id, kind, user_id, seq, expires_at FROM copied, waits WHERE run_id = $1`;

const ADD_SCHEDULES = `
  INSERT INTO schedules (user_id, agent, message, cron, timezone, paused, next_at)
  SELECT id, 'desk', 'Remind.', '0 9 * * *', 'UTC', false, now() + interval '1 hour' + random() * interval '23 hours'
  FROM users, generate_series(1, ${SCHEDULES})`;

async function park(rig: Rig): Promise<{ runId: string; callId: string }> {
  const [session] = await rig.newSessions(1, 'pick');
  const runId = await rig.submit(session!, { steps: 1, tool: 'pick' });
  const last = async () => JSON.parse(await rig.send(`/runs/${runId}/steps`)).find(({ payload }) => payload.for);
  return { runId, callId: (await until('the wait', last)).payload.call_id };
}

/** In percent of a core. */
async function idleLoad(rig: Rig): Promise<Record<string, number>> {
  const read = async () => {
    const [{ seconds }] = await rig.sql('SELECT sum(active_time) / 1000 AS seconds FROM pg_stat_database');
    return [(await Scrape.of(rig.worker)).sum('process_cpu_seconds_total'), seconds];
  };
  // PostgreSQL's figures lag behind the work before this.
  await sleep(11_000);
  const before = await read();
  await sleep(IDLE_SECONDS * 1000);
  const [worker, database] = (await read()).map((seconds, index) => (100 * (seconds - before[index])) / IDLE_SECONDS);
  return { 'Idle worker, % of a core': worker!, 'Its queries, % of a core': database! };
}

async function stepGap(rig: Rig): Promise<number> {
  await rig.load(RUNS_PER_ROUND, 1, { steps: 5 });
  return percentile(rig.model.gaps, 0.5);
}

async function timeToResume(rig: Rig): Promise<number> {
  const resumes: number[] = [];
  while (resumes.length < RUNS_PER_ROUND) {
    const { runId, callId } = await park(rig);
    const sentAt = performance.now();
    await rig.send(`/runs/${runId}/results/${callId}`, { result: 'Friday' });
    await rig.follow(runId);
    resumes.push(rig.model.lastAskedAt - sentAt);
  }
  return percentile(resumes, 0.5);
}

/** In rounds, since a shared machine's speed changes from one second to the next. */
async function measure(rig: Rig): Promise<Record<string, number>> {
  const idle = await idleLoad(rig);
  const gaps: number[] = [];
  const resumes: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    gaps.push(await stepGap(rig));
    resumes.push(await timeToResume(rig));
  }
  return {
    ...idle,
    'Step gap p50, ms': percentile(gaps, 0.5),
    'From a result to the model p50, ms': percentile(resumes, 0.5),
  };
}

export function waits(): Promise<void> {
  return Rig.use(
    async (rig) => {
      // Only to warm up.
      await rig.load(300, 4, { steps: 5 });
      const none = await measure(rig);
      await rig.sql(COPY_PARKED_RUN, [(await park(rig)).runId]);
      for (const statement of [ADD_SCHEDULES, 'VACUUM ANALYZE', 'CHECKPOINT']) await rig.sql(statement);
      const many = await measure(rig);
      console.log(`With none, and with ${WAITS} open waits and ${SCHEDULES} schedules:`);
      for (const name of Object.keys(none))
        console.log(`${name}: ${none[name]!.toFixed(2)}, ${many[name]!.toFixed(2)}`);
      assert.deepEqual(
        Object.keys(none).filter((name) => many[name]! > none[name]! * MOST_SLOWDOWN + SLACK),
        [],
      );
    },
    async (sandbox) => {
      sandbox.writeConfigFile({
        clientTools: { pick: { description: 'Pick.', timeout: 86_400 } },
        agents: { desk: {} },
      });
      return {};
    },
  );
}
