import { type ReactNode, use } from 'react';
import type { Receipt } from '../api/types.js';
import { Link } from '../routing/link.js';
import { SessionContext } from '../sessions/open-session.js';
import { Literal } from '../ui/literal.js';
import { describeSource, routeToSource } from './sources.js';

/** A value in the colour of its receipt, which leads to its source. */
export function Value({
  runId,
  receipt,
  isInLink,
}: {
  runId: string;
  receipt: Receipt;
  isInLink?: boolean;
}): ReactNode {
  const to = routeToSource(receipt, runId, use(SessionContext));
  const props = {
    className: `value ${receipt.source ? 'good' : 'danger'}`,
    title: describeSource(receipt.source, runId),
    children: <Literal text={receipt.value} />,
  };
  return to && !isInLink ? <Link to={to} {...props} /> : <span {...props} />;
}
