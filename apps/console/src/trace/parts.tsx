import type { ReactNode } from 'react';
import type { Receipt } from '../api/types.js';
import { Highlighted } from '../receipts/highlighted.js';
import { ReceiptList } from '../receipts/receipt-list.js';
import { useSession } from '../sessions/open-session.js';

interface Heading {
  title: string;
  /** By default that of a part of a step. */
  level?: 2 | 4;
}

export function Part({
  title,
  level = 4,
  aside,
  children,
}: Heading & { aside?: string | null; children: ReactNode }): ReactNode {
  const Title = `h${level}` as const;
  return (
    <div className="part">
      <Title className="caption">
        {title} <span>{aside}</span>
      </Title>
      {children}
    </div>
  );
}

/** Nothing, if there is no text. */
export function TextPart({ text, ...heading }: Heading & { text?: string | null }): ReactNode {
  return (
    text && (
      <Part {...heading}>
        <pre className="block">{text}</pre>
      </Part>
    )
  );
}

/** What a person wrote. A receipt that leads to its step has its value marked. */
export function Said({ text }: { text: string }): ReactNode {
  return (
    <pre className="block">
      <Highlighted text={text} find={useSession().route.find} />
    </pre>
  );
}

interface ReceiptsProps {
  runId: string;
  toolName?: string;
  receipts?: Receipt[];
}

/** Nothing, if there are none. */
export function ReceiptsPart({ receipts = [], ...props }: ReceiptsProps): ReactNode {
  const { runs } = useSession();
  if (!receipts.length) return null;
  return (
    <Part title="Receipts" aside={`${receipts.filter(({ source }) => source).length} of ${receipts.length} sourced`}>
      <ReceiptList {...props} receipts={receipts} runs={runs} />
    </Part>
  );
}

/** Those that have a value. */
export function Facts({ facts }: { facts: Record<string, string | number | null | undefined> }): ReactNode {
  const known = Object.entries(facts).filter(([, value]) => value !== null && value !== undefined);
  return (
    <dl className="facts">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt className="caption">{name}</dt>
          <dd>{value?.toLocaleString()}</dd>
        </div>
      ))}
    </dl>
  );
}
