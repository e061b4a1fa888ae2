import { type KeyboardEvent, type ReactNode, useState } from 'react';
import type { Usage } from '../api/types.js';
import { axisTopFor, type Measure } from './measures.js';

const MOVES: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

function formatDay(day = ''): string {
  return new Date(day).toLocaleDateString(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });
}

/** A column for each day. The pointer or the arrow keys choose the day whose figure is shown. */
export function DayChart({ days, rows, measure }: { days: string[]; rows: Usage[]; measure: Measure }): ReactNode {
  const [pointed, setPointed] = useState(Infinity);
  const last = days.length - 1;
  const chosen = Math.min(pointed, last);
  const byDay = new Map(rows.map((row) => [row.key, measure.of(row)]));
  const amounts = days.map((day) => (byDay.has(day) ? (byDay.get(day) ?? null) : 0));
  const top = axisTopFor(Math.max(...amounts.map(Number)));
  const reading = `${formatDay(days[chosen])}: ${measure.format(amounts[chosen] ?? null)}`;

  const move = (event: KeyboardEvent): void => {
    const by = MOVES[event.key];
    if (!by) return;
    event.preventDefault();
    setPointed(Math.max(0, Math.min(last, chosen + by)));
  };

  return (
    <section className={`chart card ${measure.tone}`}>
      <header>
        <h2>{measure.label} by day</h2>
        <span className="muted">{reading}</span>
      </header>
      <div className="plot">
        <div className="scale" aria-hidden>
          {[top, top / 2, 0].map((amount) => (
            <span key={amount}>{measure.format(amount)}</span>
          ))}
        </div>
        <div
          className="columns"
          role="slider"
          tabIndex={0}
          aria-label={`${measure.label} by day`}
          aria-valuemin={0}
          aria-valuemax={last}
          aria-valuenow={chosen}
          aria-valuetext={reading}
          onKeyDown={move}
        >
          {days.map((day, index) => (
            <div key={day} className={index === chosen ? 'chosen' : undefined} onPointerEnter={() => setPointed(index)}>
              {amounts[index] ? <span style={{ height: `${(100 * amounts[index]) / top}%` }} /> : null}
            </div>
          ))}
        </div>
        <div className="days" aria-hidden>
          {[0, Math.floor(last / 2), last].map((index) => (
            <span key={index}>{formatDay(days[index])}</span>
          ))}
        </div>
      </div>
    </section>
  );
}
