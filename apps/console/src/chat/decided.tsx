import type { ReactNode } from 'react';
import type { Step } from '../api/types.js';
import { Changes } from '../approvals/changes.js';
import { useVerdict } from '../approvals/verdicts.js';
import type { ApprovalSpan } from '../runs/spans.js';
import { Icon } from '../ui/icon.js';

export function Decided({ approval, decision }: { approval: ApprovalSpan; decision: Step<'approval'> }): ReactNode {
  const verdict = useVerdict(decision);
  const { name, arguments: asked } = approval.step.payload;
  const edited = decision.payload.arguments;
  return (
    <>
      <p className={`aside ${approval.neverRan ? 'warning' : 'neutral'}`}>
        <Icon name="shield" />
        <span>
          {verdict}
          {edited && ', with changes'}: <code>{name}</code>
          {approval.neverRan && ', which never ran'}
        </span>
      </p>
      {edited && <Changes before={asked} after={edited} />}
    </>
  );
}
