import type { ReactNode } from 'react';
import type { Usage } from '../api/types.js';
import { Link } from '../routing/link.js';
import type { Route } from '../routing/route.js';
import type { Measure } from './measures.js';

interface Props {
  noun: string;
  /** Largest first. */
  rows: Usage[];
  measure: Measure;
  routeOf?: (key: string, tenant?: string) => Route;
}

export function Ranking({ noun, rows, measure, routeOf }: Props): ReactNode {
  const ranked = rows.filter((row) => measure.of(row) !== 0);
  const largest = (ranked[0] && measure.of(ranked[0])) || 1;
  return (
    <section className={`ranking card ${measure.tone}`} aria-label={`By ${noun}`}>
      <h2>By {noun}</h2>
      {!ranked.length && <p className="faint">None in this period.</p>}
      {ranked.map((row) => {
        const label = [row.key, row.tenant].filter(Boolean).join(' · ');
        const amount = measure.of(row);
        const content = (
          <>
            <span className="share" style={{ width: `${(100 * (amount ?? 0)) / largest}%` }} />
            <bdi className="clipped">{label}</bdi> <span className="amount">{measure.format(amount)}</span>
          </>
        );
        return routeOf ? (
          <Link key={label} className="rank" to={routeOf(row.key, row.tenant)}>
            {content}
          </Link>
        ) : (
          <div key={label} className="rank">
            {content}
          </div>
        );
      })}
    </section>
  );
}
