import type { ReactNode } from 'react';
import { useWorkspace } from '../shell/workspace.js';
import { Icon } from '../ui/icon.js';
import type { Outcome } from './outcomes.js';
import { lookOf, verdictOf } from './verdicts.js';

interface Props {
  outcome: Exclude<Outcome, 'pending'>;
  /** Whether the viewer's own decision came after it, and so did not count. */
  isLate?: boolean;
  children?: ReactNode;
}

/** Who decided a call, and what became of it. */
export function Settled({ outcome, isLate, children }: Props): ReactNode {
  const { account } = useWorkspace();
  if (outcome === 'withdrawn')
    return (
      <p className="notice neutral">
        <span>The run ended before anybody decided.</span>
        {children}
      </p>
    );
  const { tone, icon, sequel } = lookOf(outcome);
  const remark = outcome.reason ?? outcome.note;
  return (
    <p className={`notice ${tone}`}>
      <Icon name={icon} />
      <span>
        <b>{verdictOf(outcome, account)}</b>
        {outcome.asked_arguments && ', with changes'}
        {isLate && ', just before your decision'}
        {remark && `: ${remark}`}
        {sequel && <b className="sequel">{sequel}</b>}
        {outcome.error && <span className="muted">{outcome.error}</span>}
      </span>
      {children}
    </p>
  );
}
