import './table.css';
import { type MouseEvent, type ReactNode, useEffect, useRef } from 'react';
import type { Pages } from '../api/use-pages.js';
import { useEntryState } from '../routing/use-entry-state.js';
import { Busy, Failure } from './states.js';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** `main` takes the room that is left. `actions` shows no title. */
  kind?: 'main' | 'number' | 'actions';
}

interface Props<Row> {
  label: string;
  pages: Pages<Row>;
  columns: Column<Row>[];
  keyOf: (row: Row) => string;
  empty: ReactNode;
}

/** A page of a list. */
export function Table<Row>({ label, pages, columns, keyOf, empty }: Props<Row>): ReactNode {
  const { data: rows, error, reload } = pages;
  return (
    <>
      <Failure error={error} retry={reload} />
      {!rows && !error && <Busy />}
      {rows?.length === 0 && empty}
      {rows?.[0] && <Rows label={label} rows={rows} columns={columns} keyOf={keyOf} />}
      <Pager pages={pages} />
    </>
  );
}

/** Where it has little room, each row becomes a card. */
export function Rows<Row>({
  label,
  rows,
  columns,
  keyOf,
}: Omit<Props<Row>, 'pages' | 'empty'> & { rows: Row[] }): ReactNode {
  // Back returns to the row whose link was followed.
  const [leftFrom, setLeftFrom] = useEntryState(`row of ${label}`);
  const leftRow = useRef<HTMLTableRowElement>(null);
  useEffect(() => {
    leftRow.current?.scrollIntoView({ block: 'center' });
    leftRow.current?.querySelector('a')?.focus({ preventScroll: true });
    if (leftRow.current) setLeftFrom(undefined);
  }, [setLeftFrom]);
  const noteLink = ({ target }: MouseEvent, row: Row): void => {
    if ((target as Element).closest('a')) setLeftFrom(keyOf(row));
  };
  return (
    <div className="table card">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ title, kind }) => (
              <th key={title} className={kind}>
                <span className={kind === 'actions' ? 'spoken-only' : undefined}>{title}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr
              key={keyOf(row)}
              ref={keyOf(row) === leftFrom ? leftRow : undefined}
              onClickCapture={(event) => noteLink(event, row)}
            >
              {columns.map(({ title, kind, cell }) => (
                <td key={title} className={kind} data-title={title}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Pager({ pages: { number, showNewer, showOlder } }: { pages: Pages<unknown> }): ReactNode {
  if (!showNewer && !showOlder) return null;
  return (
    <div className="pager">
      <button type="button" className="button" aria-disabled={!showNewer} onClick={showNewer}>
        Newer
      </button>
      <span className="faint" role="status">
        Page {number}
      </span>
      <button type="button" className="button" aria-disabled={!showOlder} onClick={showOlder}>
        Older
      </button>
    </div>
  );
}
