import type { ReactNode } from 'react';
import type { Run } from '../api/types.js';
import { Highlighted } from '../receipts/highlighted.js';
import { useSession } from '../sessions/open-session.js';
import { ActionButton } from '../ui/action-button.js';
import { formatTime } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { saveFile } from '../ui/save-file.js';

const SENDERS: Partial<Record<Run['trigger'], string>> = {
  schedule: 'Sent by a schedule',
  agent: 'Asked by the parent run',
};

/** What began a run: a message with its files, or the server's word of a background call. */
export function Opening({ run, find }: { run: Run; find?: string }): ReactNode {
  const { client, isEndUser } = useSession();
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
      {attachments?.[0] && (
        <div className="attachments">
          {attachments.map(({ id, name }) => (
            <ActionButton
              key={id}
              className="tag"
              onPress={async () => saveFile(name, await client.files.download(id))}
            >
              <Icon name="clip" /> <span className="clipped">{name}</span>
            </ActionButton>
          ))}
        </div>
      )}
    </div>
  );
}
