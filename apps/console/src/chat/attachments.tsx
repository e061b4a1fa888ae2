import type { ReactNode } from 'react';
import { useSession } from '../sessions/open-session.js';
import { ActionButton } from '../ui/action-button.js';
import { Icon } from '../ui/icon.js';
import { saveFile } from '../ui/save-file.js';

/** A message's files, each of which downloads when it is pressed. */
export function Attachments({ files }: { files?: { id: string; name: string }[] }): ReactNode {
  const { client } = useSession();
  if (!files?.length) return null;
  return (
    <div className="attachments">
      {files.map(({ id, name }) => (
        <ActionButton key={id} className="tag" onPress={async () => saveFile(name, await client.files.download(id))}>
          <Icon name="clip" /> <span className="clipped">{name}</span>
        </ActionButton>
      ))}
    </div>
  );
}
