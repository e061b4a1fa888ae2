import type { ReactNode } from 'react';
import type { Run } from '../api/types.js';
import { Highlighted } from '../receipts/highlighted.js';
import { useSession } from '../sessions/open-session.js';
import { formatTime } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { Attachments } from './attachments.js';

const SENDERS: Partial<Record<Run['trigger'], string>> = {
  schedule: 'Sent by a schedule',
  workflow: 'Started with this input',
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
    <Said text={user_message} at={created_at} caption={SENDERS[trigger]} find={find}>
      <Attachments files={attachments} />
    </Said>
  );
}

interface SaidProps {
  text: string;
  at?: string;
  caption?: string;
  find?: string;
  children?: ReactNode;
}

/** A message on the user's side. */
export function Said({ text, at, caption, find, children }: SaidProps): ReactNode {
  return (
    <div className="opening">
      {caption && <span className="caption">{caption}</span>}
      <p className="said plain" dir="auto" title={at && formatTime(at)}>
        <Highlighted text={text} find={find} />
      </p>
      {children}
    </div>
  );
}
