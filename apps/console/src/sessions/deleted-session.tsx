import { type ReactNode, useEffect, useMemo } from 'react';
import { useSlot } from '../api/use-stored.js';
import { draftNamed, moveDraft } from '../chat/draft.js';
import { navigate } from '../routing/route.js';
import { useWorkspace } from '../shell/workspace.js';
import { Empty } from '../ui/states.js';

/** In place of a session that was deleted while it was open. What had been typed in it is not lost. */
export function DeletedSession({ sessionId }: { sessionId: string }): ReactNode {
  const { reload } = useWorkspace().sessions;
  useEffect(() => void reload(), [reload]);
  const draft = useMemo(() => draftNamed(sessionId), [sessionId]);
  const text = useSlot(draft.text);
  const startAnew = (): void => {
    if (text) moveDraft(draft, draftNamed('new'));
    navigate({ page: 'new' });
  };
  return (
    <div className="deleted-session column" role="alert">
      <Empty icon="trash" title="This session is gone">
        It was deleted elsewhere, such as in another tab.{text && ' You had not sent this:'}
      </Empty>
      {text && <p className="said plain">{text}</p>}
      <button type="button" className="button primary" onClick={startAnew}>
        {text ? 'Take it to a new session' : 'Start a session'}
      </button>
    </div>
  );
}
