import type { ReactNode } from 'react';
import type { Run } from '../api/types.js';
import { Highlighted } from '../receipts/highlighted.js';
import { useSession } from '../sessions/open-session.js';
import { formatTime } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { Attachments } from './attachments.js';

const SENDERS: Partial<Record<Run['trigger'], string>> = {
  schedule: 'Sent by a schedule',
  agent: 'Asked by the parent run',
};

/** What began a run: a message with its files, or the server's word of a background call. */
export function Opening({ run, find }: { run: Run; find?: string }): ReactNode {
  const { isEndUser } = useSession();
  const { trigger, user_message, attachments, created_at } = run;
  if (trigger === 'result' || trigger === 'background') {
    if (isEndUser) return null;
    return (
      <p className="aside neutral" title={formatTime(created_at)}>
        <Icon name="clock" /> {user_message.replace(/ \(run [\w-]+\)/, '')}
      </p>
    );
  }
  return (
    <div className="opening">
      {SENDERS[trigger] && <span className="caption">{SENDERS[trigger]}</span>}
      <p className="said plain" dir="auto" title={formatTime(created_at)}>
        <Highlighted text={user_message} find={find} />
      </p>
      <Attachments files={attachments} />
    </div>
  );
}
