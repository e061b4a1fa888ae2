import { scriptOf } from '../runs/spans.js';
import './timeline.css';
import { type KeyboardEvent, memo, type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react';
import type { RunView } from '../runs/use-run.js';
import { formatDuration, formatTimeOfDay } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { useMedia } from '../ui/use-media.js';
import type { Row } from './rows.js';

const ROW_PX = { mouse: 28, finger: 44 };
/** Only these rows exist, from a little above the first in view. They fill the tallest timeline that the styles allow. */
const DRAWN_ROWS = 48;
const ROWS_ABOVE = 12;
const TICK_MS = 100;
const MOVES: Record<string, number> = {
  ArrowUp: -1,
  ArrowDown: 1,
  PageUp: -10,
  PageDown: 10,
  Home: -Infinity,
  End: Infinity,
};

interface Props {
  rows: Row[];
  view: RunView;
  selected: Row;
  onSelect: (row: Row) => void;
}

/** The run's clock, which ticks while it runs. */
function useElapsed({ status, origin, elapsed }: RunView): number {
  const [now, setNow] = useState(0);
  const isRunning = status === 'running';
  useEffect(() => {
    const timer = isRunning ? setInterval(() => setNow(Date.now()), TICK_MS) : undefined;
    return () => clearInterval(timer);
  }, [isRunning]);
  return isRunning ? Math.max(elapsed, now - origin) : elapsed;
}

export function Timeline({ rows, view, selected, onSelect }: Props): ReactNode {
  const total = useElapsed(view);
  const rowPx = useMedia('(pointer: coarse)') ? ROW_PX.finger : ROW_PX.mouse;
  const list = useRef<HTMLDivElement>(null);
  const [firstInView, setFirstInView] = useState(0);
  const first = Math.max(0, firstInView - ROWS_ABOVE);
  const index = rows.indexOf(selected);

  useLayoutEffect(() => {
    const box = list.current as HTMLDivElement;
    // With two rows to spare, so that a run's ending shows below its last call.
    const lowest = (index + 3) * rowPx - box.clientHeight;
    box.scrollTo({ top: Math.min(index * rowPx, Math.max(box.scrollTop, lowest)) });
  }, [index, rowPx]);
  useEffect(() => {
    // The link that led here may be gone, or under this panel.
    if (document.activeElement?.matches('body, [inert] *')) list.current?.focus();
  }, [index]);

  const move = (event: KeyboardEvent): void => {
    const by = MOVES[event.key];
    if (!by) return;
    event.preventDefault();
    onSelect(rows[Math.max(0, Math.min(rows.length - 1, index + by))] as Row);
  };

  return (
    <div className="timeline">
      <div className="axis" aria-hidden>
        <b>Time at work</b>
        <span>0</span>
        <span>{total >= 2 && formatDuration(total / 2)}</span>
        <span>{total >= 2 && formatDuration(total)}</span>
      </div>
      <div
        ref={list}
        className="rows"
        role="listbox"
        aria-label="Steps"
        aria-activedescendant={`step-${selected.seq}`}
        tabIndex={0}
        onKeyDown={move}
        onScroll={({ currentTarget }) => setFirstInView(Math.floor(currentTarget.scrollTop / rowPx))}
      >
        <div style={{ height: rows.length * rowPx, paddingTop: first * rowPx }}>
          {rows.slice(first, first + DRAWN_ROWS).map((row, offset) => (
            <div
              key={row.seq}
              id={`step-${row.seq}`}
              className={`row ${row.tone} ${row.span?.kind === 'call' ? 'of-call' : ''} ${row.span && scriptOf(row.span) ? 'inner' : ''}`}
              style={{ height: rowPx }}
              role="option"
              aria-selected={row === selected}
              aria-setsize={rows.length}
              aria-posinset={first + offset + 1}
              onClick={() => onSelect(row)}
            >
              <RowContent row={row} total={total} />
            </div>
          ))}
        </div>
      </div>
    </div>
  );
}

const RowContent = memo(function RowContent({
  row: { icon, title, note, duration, isWait, start, end, at },
  total,
}: {
  row: Row;
  total: number;
}): ReactNode {
  const share = (ms: number): string => `${(100 * ms) / (total || 1)}%`;
  const shape = end === undefined ? 'span live' : duration ? 'span' : 'moment';
  return (
    <>
      <small className="time">{at && formatTimeOfDay(at)}</small>
      <span className="label">
        <Icon name={icon} />
        <span className="clipped">
          <b>{title}</b> <small>{note}</small>
        </span>
      </span>
      {isWait && duration ? (
        <small className="duration wait">waited {duration}</small>
      ) : (
        <>
          <span className="track">
            <span
              className={shape}
              style={{
                left: share(start),
                width: shape === 'moment' ? undefined : share((end ?? (total || 1)) - start),
              }}
            />
          </span>
          <small className="duration">{duration}</small>
        </>
      )}
    </>
  );
});
