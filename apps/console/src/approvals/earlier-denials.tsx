import { type ReactNode, useCallback } from 'react';
import { useLoad } from '../api/use-load.js';
import { useWorkspace } from '../shell/workspace.js';
import { formatTime } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { Literal } from '../ui/literal.js';
import type { AskedCall } from './call-to-decide.js';
import { changedNames } from './changes.js';
import { keyOf, loadApprovalsIn } from './outcomes.js';
import { verdictOf } from './verdicts.js';

const MOST_SHOWN = 3;
const ARGUMENTS_LENGTH = 200;

/** Warns an approver that a call of the same tool was denied in this conversation. */
export function EarlierDenials({ sessionId, call }: { sessionId: string; call: AskedCall }): ReactNode {
  const { account } = useWorkspace();
  const { data: decided = [] } = useLoad(useCallback(() => loadApprovalsIn(sessionId, 'decided'), [sessionId]));
  const denials = decided.filter(({ name, approved }) => name === call.name && !approved);
  return denials.slice(0, MOST_SHOWN).map((denial) => {
    const { arguments: values = {}, created_at, reason, note } = denial;
    const isSame = !changedNames(values, call.arguments ?? {}).length;
    return (
      <p key={keyOf(denial)} className="notice danger">
        <Icon name="refused" />
        <span>
          <b>{verdictOf(denial, account)} before</b>
          {(reason ?? note) && `: ${reason ?? note}`}
          <span className="muted">
            Asked for on {formatTime(created_at)}, with{' '}
            {isSame ? (
              'the same arguments'
            ) : (
              <code>
                <Literal text={JSON.stringify(values).slice(0, ARGUMENTS_LENGTH)} />
              </code>
            )}
          </span>
        </span>
      </p>
    );
  });
}
