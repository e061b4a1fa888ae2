import assert from 'node:assert/strict';
import { Rig } from './rig.js';
import { percentile, timeEach } from './timing.js';

const SAMPLES = 100;
const RUNS_PER_END_USER = 10;
const MOST_SLOWDOWN = 2;
const SLACK_MS = 2;

const PATHS = [
  '/runs',
  '/runs?agent=agent-1',
  '/runs?end_user=customer-7',
  '/runs?status=failed',
  '/runs?status=needs_approval',
  '/runs?feedback=down',
  '/runs?agent=agent-1&status=failed&until=2026-01-20',
  '/sessions?agent=agent-1',
  '/sessions?end_user=customer-7',
  '/approvals?status=pending',
  '/approvals?status=decided',
  '/end-users',
  ...['agent', 'model', 'day', 'end_user'].map((group) => `/usage?group_by=${group}`),
];

const TOTALS =
  'day, paying_agent, agent, model, shard, first_replies, runs, failures, input_tokens, output_tokens, cached_tokens, cost_usd';
const SUMS = `at::date, agent, agent, 'model', turn % 8, count(*), count(*), 0, count(*) * 900, count(*) * 100, 0, 0.01`;

// End users $1 to $2, each with one session of ten runs, over 30 days and three agents. One run in 50 failed, one is
// rated down, and one has a decided approval. The first 30 end users also have a run parked.
// Each $3 of them are a tenant, unless that is null.
const FILL = `
  WITH made AS (
    INSERT INTO users (role, external_id, tenant) SELECT 'end_user', 'customer-' || n, 'tenant-' || (n - 1) / $3::int FROM generate_series($1::int, $2) AS n
    RETURNING id, tenant, substr(external_id, 10)::int AS n
  ), opened AS (
    INSERT INTO sessions (id, user_id, agent, end_user, last_turn) SELECT id, id, 'agent-' || n % 3, 'customer-' || n, ${RUNS_PER_END_USER} FROM made
  ), planned AS (
    SELECT gen_random_uuid() AS run_id, id, tenant, n, turn, 'agent-' || n % 3 AS agent, (n * ${RUNS_PER_END_USER} + turn) % 50 AS lot,
      n <= 30 AND turn = ${RUNS_PER_END_USER} AS is_parked, timestamptz '2026-01-01' + n % 30 * interval '1 day' + random() * interval '1 day' AS at
    FROM made, generate_series(1, ${RUNS_PER_END_USER}) AS turn
  ), ran AS (
    INSERT INTO runs (id, session_id, user_id, agent, turn, user_message, is_answer, options, request_id, is_parked, status, ending, feedback, created_at, completed_at)
    SELECT run_id, id, id, agent, turn, 'Where is my order?', false, '{}', '', is_parked,
      CASE WHEN is_parked THEN 'needs_approval' WHEN lot = 1 THEN 'failed' ELSE 'completed' END,
      CASE WHEN NOT is_parked THEN json_build_object('step_type', CASE WHEN lot = 1 THEN 'run_failed' ELSE 'final_answer' END, 'payload', '{}'::json) END,
      CASE WHEN lot = 2 THEN '{"rating": "down"}'::json END, at, CASE WHEN NOT is_parked THEN at END
    FROM planned
  ), asked AS (
    INSERT INTO steps (run_id, seq, size, occurred_at, step_type, payload)
    SELECT run_id, 1, 2, at, 'needs_approval', '{}' FROM planned WHERE is_parked OR lot = 3
  ), waited AS (
    INSERT INTO waits (run_id, call_id, user_id, agent, approver, seq, outcome_seq)
    SELECT run_id, 'call', id, agent, 'staff', 1, CASE WHEN NOT is_parked THEN 2 END FROM planned WHERE is_parked OR lot = 3
  ), by_user AS (
    INSERT INTO usage_by_user SELECT id, agent, at::date, count(*), 0, count(*) * 900, count(*) * 100, 0, 0.01 FROM planned GROUP BY 1, 2, 3
  ), by_tenant AS (
    INSERT INTO usage_by_tenant (tenant, ${TOTALS}) SELECT tenant, ${SUMS} FROM planned WHERE tenant IS NOT NULL GROUP BY 1, 2, 3, 4, 6
  )
  INSERT INTO usage_totals AS kept (${TOTALS}) SELECT ${SUMS} FROM planned GROUP BY 1, 2, 3, 5
  ON CONFLICT (day, paying_agent, agent, model, variant, shard) DO UPDATE SET runs = kept.runs + excluded.runs`;

export const lists = (): Promise<void> => compare(null);

/** The same pages for the staff of one tenant with 1,000 runs, alone and among 1,000 such. */
export const tenantLists = (): Promise<void> => compare(100);

function compare(usersPerTenant: number | null): Promise<void> {
  const paths = PATHS.map((path) => `${path}${path.includes('?') ? '&' : '?'}limit=10`);
  return Rig.use(async (rig) => {
    if (usersPerTenant)
      await rig.sql(`INSERT INTO tenants (id) SELECT 'tenant-' || n FROM generate_series(0, 999) AS n`);
    await rig.sql(`UPDATE users SET role = 'admin', tenant = $1 WHERE email IS NOT NULL`, [
      usersPerTenant && 'tenant-0',
    ]);
    const measure = async () => {
      await rig.sql('VACUUM ANALYZE');
      await rig.sql('CHECKPOINT');
      const medians: number[] = [];
      for (const path of paths) {
        assert.notEqual(await rig.send(path), '[]', path);
        medians.push(percentile(await timeEach(SAMPLES, () => rig.send(path)), 0.5));
      }
      return medians;
    };
    await rig.sql(FILL, [1, 100, usersPerTenant]);
    // Once only to warm up.
    await measure();
    const few = await measure();
    await rig.sql(FILL, [101, 100_000, usersPerTenant]);
    const many = await measure();
    console.log('p50 of a page of ten, with 1,000 runs and with a million:');
    for (const [index, path] of paths.entries())
      console.log(`${path}: ${few[index]!.toFixed(2)} ms, ${many[index]!.toFixed(2)} ms`);
    assert.deepEqual(
      paths.filter((_, index) => many[index]! > few[index]! * MOST_SLOWDOWN + SLACK_MS),
      [],
    );
  });
}
