import './approvals.css';
import type { ReactNode } from 'react';
import { Literal } from '../ui/literal.js';

type Values = Record<string, unknown>;

export function changedNames(before: Values, after: Values): string[] {
  return Object.keys({ ...before, ...after }).filter(
    (name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]),
  );
}

function Shown({ value }: { value: unknown }): ReactNode {
  return value === undefined ? 'nothing' : <Literal text={JSON.stringify(value)} />;
}

/** What staff changed in a call's arguments. */
export function Changes({ before, after }: { before: Values; after: Values }): ReactNode {
  return (
    <ul className="changes block" aria-label="Changes">
      {changedNames(before, after).map((name) => (
        <li key={name}>
          <span className="muted">
            <Literal text={name} />
          </span>{' '}
          <del>
            <Shown value={before[name]} />
          </del>{' '}
          →{' '}
          <ins>
            <Shown value={after[name]} />
          </ins>
        </li>
      ))}
    </ul>
  );
}
