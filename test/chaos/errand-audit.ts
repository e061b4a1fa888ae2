import type { Json } from '../support/json.js';
import { query } from '../support/stores/index.js';
import type { Errands } from './errands.js';

const RUNS = `
  SELECT id, trigger, status, session_id, parent_run_id, user_message, created_at, options->'outcome' AS outcome, (
    SELECT json_agg(steps) FROM steps WHERE run_id = runs.id AND step_type = 'tool_result'
  ) AS results FROM runs WHERE agent IN ('desk', 'clerk')`;

const UNSETTLED = `
  SELECT FROM runs WHERE completed_at IS NULL UNION ALL SELECT FROM outbox WHERE status = 'pending'
  UNION ALL SELECT FROM schedules WHERE next_at IS NOT NULL LIMIT 1`;

export async function isSettled(databaseUrl: string): Promise<boolean> {
  return (await query(databaseUrl, UNSETTLED)).length === 0;
}

const repeatsIn = (items: string[]): string[] => items.filter((item, index) => items.indexOf(item) < index);

/** Holds what the errands' services and receiver saw against what was stored. */
export async function auditErrands(errands: Errands, alarms: number, databaseUrl: string) {
  const runs: Json[] = await query(databaseUrl, RUNS);
  for (const run of runs) run.results = run.results?.map((row: Json) => row.payload);
  const by = (trigger: string): Json[] => runs.filter((run) => run.trigger === trigger);
  const notOnce = (what: string, found: unknown[]): string[] =>
    found.length === 1 ? [] : [`${what}: ${found.length}`];
  const parents = by('message');
  const results = runs.flatMap((run) => run.results ?? []);
  const resultOf = (run: Json, name: string): Json => run.results?.find((result: Json) => result.name === name);
  const idsOf = (run: Json, type: string): string[] => [
    ...new Set(errands.events.filter((event) => event.run_id === run.id && event.type === type).map(({ id }) => id)),
  ];
  const typesOf = ({ trigger }: Json): string[] =>
    trigger === 'background' ? ['approval.requested', 'approval.decided'] : ['run.completed'];
  // A run's time is that of the transaction that fired it, and a ticker has one time in two seconds.
  const tickOf = ({ user_message, created_at }: Json): string => `${user_message} ${Math.floor(created_at / 2000)}`;

  const violations = {
    'runs left waiting, or failed': runs
      .filter(({ status }) => status !== 'completed')
      .map((run) => JSON.stringify(run)),
    'errands not run once': errands.messages.flatMap((message) =>
      notOnce(
        message,
        parents.filter(({ user_message }) => user_message === message),
      ),
    ),
    'inner runs not started once': parents.flatMap(({ id }) =>
      ['agent', 'background'].flatMap((trigger) =>
        notOnce(
          `${trigger} of ${id}`,
          by(trigger).filter(({ parent_run_id }) => parent_run_id === id),
        ),
      ),
    ),
    'outcomes not told once': by('background').flatMap(({ id }) =>
      notOnce(
        id,
        by('result').filter(({ outcome }) => outcome.run_id === id),
      ),
    ),
    'waits with a wrong result': parents.flatMap((run) => {
      const [ship, clerk] = [resultOf(run, 'ship'), resultOf(run, 'agent__clerk')];
      const isShipRight = ship?.error === 'outcome_unknown' || ship?.result === `Done: Ship ${run.user_message}`;
      return isShipRight && clerk?.result === 'Done.' ? [] : JSON.stringify(run.results);
    }),
    "errands' effects repeated": repeatsIn(errands.effects),
    'calls that escaped a new rule': [...errands.doomed.keys()].filter((message) =>
      errands.effects.includes(`Pay ${message}`),
    ),
    'times not fired once': [
      ...repeatsIn(by('schedule').map(tickOf)),
      ...Array.from({ length: alarms }, (_, each) => `Alarm ${each}`).flatMap((message) =>
        notOnce(
          message,
          by('schedule').filter(({ user_message }) => user_message === message),
        ),
      ),
    ],
    'events missing, or with two ids': runs.flatMap((run) =>
      typesOf(run).flatMap((type) => notOnce(`${type} of ${run.id}`, idsOf(run, type))),
    ),
    'requests refused': errands.errors,
  };
  const counts = {
    "agents' runs": runs.length,
    callbacks: results.filter(({ name, error }) => name === 'ship' && error === null).length,
    children: by('agent').length,
    'background approvals': by('background').length,
    'refused by a new rule': results.filter(({ error }) => error === 'untrusted_source').length,
    'scheduled runs': by('schedule').length,
    webhooks: new Set(errands.events.map(({ id }) => id)).size,
  };
  return { violations, counts };
}
