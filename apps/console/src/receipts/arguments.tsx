import type { ReactNode } from 'react';
import type { Receipt } from '../api/types.js';
import { Link } from '../routing/link.js';
import { useSession } from '../sessions/open-session.js';
import { piecesOf } from './pieces.js';
import { describeSource, routeToSource } from './sources.js';

interface Props {
  runId: string;
  values: object;
  receipts?: Receipt[];
}

/** A call's arguments, in which each value with a receipt leads to its source. */
export function Arguments({ runId, values, receipts = [] }: Props): ReactNode {
  const show = (value: unknown, pointer: string): ReactNode => {
    const entries = typeof value === 'object' && value ? Object.entries(value) : [];
    if (!entries.length)
      return <Leaf runId={runId} value={value} receipts={receipts.filter(({ path }) => path === pointer)} />;
    return (
      <dl>
        {entries.map(([key, inner]) => (
          <div key={key}>
            <dt>{key}</dt>
            <dd>{show(inner, `${pointer}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`)}</dd>
          </div>
        ))}
      </dl>
    );
  };
  return (
    <div className="arguments block">
      {Object.keys(values).length ? show(values, '') : <span className="faint">None</span>}
    </div>
  );
}

function Leaf({ runId, value, receipts }: { runId: string; value: unknown; receipts: Receipt[] }): ReactNode {
  const text = typeof value === 'string' && value ? value : JSON.stringify(value);
  return piecesOf(
    text,
    receipts.map((receipt) => receipt.value),
  ).map((piece, index) => {
    const receipt = piece.isFound && receipts.find((candidate) => candidate.value === piece.text);
    return receipt ? <Value key={index} runId={runId} receipt={receipt} /> : piece.text;
  });
}

function Value({ runId, receipt }: { runId: string; receipt: Receipt }): ReactNode {
  const to = routeToSource(receipt, runId, useSession().traceOf);
  const props = {
    className: `value ${receipt.source ? 'good' : 'danger'}`,
    title: describeSource(receipt.source, runId),
    children: receipt.value,
  };
  return to ? <Link to={to} {...props} /> : <span {...props} />;
}
