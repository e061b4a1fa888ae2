import type { ReactNode } from 'react';
import type { Usage } from '../api/types.js';
import { Link } from '../routing/link.js';
import type { Route } from '../routing/route.js';
import { formatAmount, formatCost } from '../ui/format.js';
import { type Column, Rows } from '../ui/table.js';

const percent = (part: number, whole: number): string => `${Math.round((100 * part) / (whole || 1))}%`;
const perRun = (amount: number, { runs }: Usage): number => amount / (runs || 1);

function ratingsOf({ rated_up: up = 0, rated_down: down = 0 }: Usage): string {
  return up + down ? `${percent(up, up + down)} of ${formatAmount(up + down)}` : 'No ratings';
}

/** Side by side and for each run, since variants seldom get equal shares. */
export function Variants({ rows, routeOf }: { rows: Usage[]; routeOf: (key: string) => Route }): ReactNode {
  const columns: Column<Usage>[] = [
    { title: 'Variant', kind: 'main', cell: ({ key }) => <Link to={routeOf(key)}>{key}</Link> },
    { title: 'Runs', kind: 'number', cell: ({ runs }) => formatAmount(runs) },
    { title: 'Rated up', kind: 'number', cell: ratingsOf },
    { title: 'Failed', kind: 'number', cell: ({ failures, runs }) => percent(failures, runs) },
    {
      title: 'Tokens a run',
      kind: 'number',
      cell: (row) => formatAmount(Math.round(perRun(row.input_tokens + row.output_tokens, row))),
    },
    { title: 'Cost a run', kind: 'number', cell: (row) => formatCost(row.cost_usd && perRun(row.cost_usd, row)) },
  ];
  return rows[0] && <Rows label="Variants" rows={rows} columns={columns} keyOf={({ key }) => key} />;
}
