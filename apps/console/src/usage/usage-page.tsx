import { TenantFilter } from '../tenants/tenant-filter.js';
import './usage.css';
import { type ReactNode, useCallback } from 'react';
import { api } from '../api/client.js';
import type { Usage } from '../api/types.js';
import { useLoad } from '../api/use-load.js';
import { UTC } from '../conversations/days.js';
import { Link } from '../routing/link.js';
import { type Route, useQuery } from '../routing/route.js';
import { Collection } from '../shell/collection.js';
import { Busy, Empty, Failure } from '../ui/states.js';
import { choiceOf, Tabs } from '../ui/tabs.js';
import { DayChart } from './day-chart.js';
import { MEASURES, totalOf } from './measures.js';
import { Ranking } from './ranking.js';
import { Variants } from './variants.js';

const PERIODS = { '7': '7 days', '30': '30 days', '90': '90 days' };
const DAY_MS = 86_400_000;
const RANKED = 10;

type MeasureName = keyof typeof MEASURES;

interface Report {
  tenant?: string;
  measureName: MeasureName;
  /** Each UTC day of the period, oldest first. */
  days: string[];
  byDay: Usage[];
  byAgent: Usage[];
  byModel: Usage[];
  byEndUser: Usage[];
  byVariant: Usage[];
}

async function loadReport(length: number, measureName: MeasureName, tenant?: string): Promise<Report> {
  const now = Date.now();
  const days = Array.from({ length }, (_, index) =>
    new Date(now - index * DAY_MS).toISOString().slice(0, 10),
  ).reverse();
  const rank = async (group_by: 'agent' | 'model' | 'end_user' | 'variant'): Promise<Usage[]> =>
    (await api.usage.list({ group_by, tenant, since: days[0], top: measureName, limit: RANKED })).items;
  const [{ items: byDay }, byAgent, byModel, byEndUser, byVariant] = await Promise.all([
    api.usage.list({ group_by: 'day', tenant, since: days[0] }),
    rank('agent'),
    rank('model'),
    rank('end_user'),
    rank('variant'),
  ]);
  return { tenant, measureName, days, byDay, byAgent, byModel, byEndUser, byVariant };
}

export function UsagePage(): ReactNode {
  const query = useQuery();
  const period = choiceOf(PERIODS, query.days) ?? '30';
  const measureName = choiceOf(MEASURES, query.measure) ?? 'runs';
  const {
    data: latest,
    error,
    reload,
  } = useLoad(
    useCallback(() => loadReport(Number(period), measureName, query.tenant), [period, measureName, query.tenant]),
  );
  // Another period's figures must not pass for this one's. Each report names its own measure, and so can stay until the next.
  const data = !error && latest?.days.length === Number(period) && latest.tenant === query.tenant ? latest : undefined;
  return (
    <Collection title="Usage" isWide actions={<Tabs label="Period" name="days" choices={PERIODS} chosen={period} />}>
      <TenantFilter />
      <Failure error={error} retry={reload} />
      {!data && !error && <Busy />}
      {data?.byDay.length === 0 && (
        <Empty icon="chart" title={`No agent ran in the last ${data.days.length} days`}>
          Plain sessions are not counted. <Link to={{ page: 'agents' }}>Try an agent</Link>
        </Empty>
      )}
      {data?.byDay[0] && <Charts report={data} />}
    </Collection>
  );
}

function Charts({ report }: { report: Report }): ReactNode {
  const { measureName, days, byDay, byAgent, byModel, byEndUser, byVariant } = report;
  const query = useQuery();
  const measure = MEASURES[measureName];
  const status = measureName === 'failures' ? 'failed' : undefined;
  const runsOf =
    (filter: string) =>
    (key: string, tenant = query.tenant): Route => ({
      page: 'conversations',
      query: { [filter]: key, tenant, status, from: days[0], zone: UTC },
    });
  return (
    <>
      <div className="measures" role="group" aria-label="Measure">
        {Object.entries(MEASURES).map(([name, each]) => (
          <Link
            key={name}
            className={`card ${each.tone}`}
            to={{ page: 'usage', query: { ...query, measure: name } }}
            aria-current={name === measureName}
          >
            <span className="caption">{each.label}</span> <b>{each.format(totalOf(byDay, each))}</b>
          </Link>
        ))}
      </div>
      <DayChart days={days} rows={byDay} measure={measure} />
      <div className="rankings">
        <Ranking noun="agent" rows={byAgent} measure={measure} routeOf={runsOf('agent')} />
        {measureName !== 'failures' && <Ranking noun="model" rows={byModel} measure={measure} />}
        <Ranking noun="end user" rows={byEndUser} measure={measure} routeOf={runsOf('end_user')} />
      </div>
      <Variants rows={byVariant} routeOf={runsOf('variant')} />
      <p className="faint">
        Agents' runs by UTC day, and the top {RANKED} of each kind. Cost leaves out models whose price is unknown. Runs
        that have been deleted still count.
      </p>
    </>
  );
}
