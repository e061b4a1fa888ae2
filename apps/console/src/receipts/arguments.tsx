import type { ReactNode } from 'react';
import type { Receipt } from '../api/types.js';
import { Literal } from '../ui/literal.js';
import { piecesOf } from './pieces.js';
import { Value } from './value.js';

/** The keys that the server takes for values, such as "SKU-1042" and not "line2". */
const TRACED_KEY = /@|\d\D*\d\D*\d/;

interface Props {
  runId: string;
  values: object;
  receipts?: Receipt[];
}

/** A call's arguments, in which each value with a receipt leads to its source. */
export function Arguments({ runId, values, receipts = [] }: Props): ReactNode {
  const byPath = Map.groupBy(receipts, ({ path }) => path);
  const show = (value: unknown, pointer: string): ReactNode => {
    const entries = typeof value === 'object' && value ? Object.entries(value) : [];
    if (!entries.length) return <Leaf runId={runId} value={value} receipts={byPath.get(pointer)} />;
    return (
      <dl>
        {entries.map(([key, inner]) => {
          // A key's receipts have the path of its value.
          const path = `${pointer}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
          const isTraced = !Array.isArray(value) && TRACED_KEY.test(key);
          return (
            <div key={key}>
              <dt>
                <Leaf runId={runId} value={key} receipts={isTraced ? byPath.get(path) : []} />
              </dt>
              <dd>{show(inner, path)}</dd>
            </div>
          );
        })}
      </dl>
    );
  };
  return (
    <div className="arguments block">
      {Object.keys(values).length ? show(values, '') : <span className="faint">None</span>}
    </div>
  );
}

function Leaf({ runId, value, receipts = [] }: { runId: string; value: unknown; receipts?: Receipt[] }): ReactNode {
  const text = typeof value === 'string' && value ? value : JSON.stringify(value);
  return piecesOf(
    text,
    receipts.map((receipt) => receipt.value),
  ).map((piece, index) => {
    const receipt = piece.isFound && receipts.find((candidate) => candidate.value === piece.text);
    return receipt ? <Value key={index} runId={runId} receipt={receipt} /> : <Literal key={index} text={piece.text} />;
  });
}
