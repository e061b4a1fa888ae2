import assert from 'node:assert/strict';
import { Claims, RunsModule } from '#runs';
import { startModule } from './in-process.js';
import { Rig } from './rig.js';
import { percentile, timeEach } from './timing.js';

const SAMPLES = 300;
const [SESSIONS, TURNS] = [5000, 10];
/** Three stored steps for each call, and two for the answer: twenty a run. */
const CALLS = 6;
const MOST_SLOWDOWN = 2;

const COPY_RUN = `
  WITH made AS (
    INSERT INTO sessions (user_id, name, last_turn) SELECT user_id, 'Old', ${TURNS} FROM runs, generate_series(1, ${SESSIONS})
    WHERE id = $1 RETURNING id
  ), copied AS (
    INSERT INTO runs (session_id, user_id, turn, user_message, is_answer, options, request_id, status, step_count, ending, completed_at)
    SELECT made.id, user_id, n, user_message, is_answer, options, request_id, status, step_count, ending, completed_at
    FROM runs, made, generate_series(1, ${TURNS}) AS n WHERE runs.id = $1 RETURNING id
  )
  INSERT INTO steps (run_id, seq, size, occurred_at, step_type, payload, detail)
  SELECT copied.id, seq, size, occurred_at, step_type, payload, detail FROM copied, steps WHERE run_id = $1`;

async function medians(rig: Rig, claims: Claims, session: string, runId: string): Promise<Record<string, number>> {
  const sessions = await rig.newSessions(2 * SAMPLES);
  let submitted = '';
  const submit = async () => (submitted = await rig.submit(sessions.pop()!, { steps: 0 }));
  const get = (path: string) => timeEach(SAMPLES, () => rig.send(path));
  const times = {
    Submit: await timeEach(SAMPLES, submit, () => rig.follow(submitted)),
    Status: await get(`/runs/${runId}/status`),
    "A run's steps": await get(`/runs/${runId}/steps`),
    'A page of sessions': await get('/sessions'),
    "A session's runs": await get(`/sessions/${session}/runs`),
    Sweep: await timeEach(SAMPLES, () => claims.due(1, 1000)),
  };
  return Object.fromEntries(Object.entries(times).map(([name, ms]) => [name, percentile(ms, 0.5)]));
}

export function history(): Promise<void> {
  return Rig.use(async (rig) => {
    const service = await startModule(RunsModule, rig.sandbox.settings());
    try {
      const [session] = (await rig.newSessions(1)) as [string];
      const runId = await rig.submit(session, { steps: CALLS });
      await rig.follow(runId);
      const measure = async () => {
        const [{ count }] = await rig.sql('SELECT count(*) FROM steps');
        return { count, times: await medians(rig, service.get(Claims), session, runId) };
      };
      // Once only to warm up.
      await measure();
      const few = await measure();
      for (const statement of [COPY_RUN, 'VACUUM ANALYZE', 'CHECKPOINT'])
        await rig.sql(statement, statement === COPY_RUN ? [runId] : []);
      const many = await measure();
      console.log(`p50 with ${few.count} stored steps, and with ${many.count}:`);
      const pairs = Object.entries(few.times).map(([name, ms]) => ({ name, before: ms, after: many.times[name]! }));
      for (const { name, before, after } of pairs)
        console.log(`${name}: ${before.toFixed(2)} ms, ${after.toFixed(2)} ms`);
      assert.deepEqual(
        pairs.filter(({ before, after }) => after > before * MOST_SLOWDOWN),
        [],
      );
    } finally {
      await service.stop();
    }
  });
}
