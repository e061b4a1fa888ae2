import type { ReactNode } from 'react';
import { useSlot } from '../api/use-stored.js';
import { Icon } from '../ui/icon.js';
import type { Draft } from './draft.js';

/** The files that will go with a message. Removing one that is on its way calls the sending off. */
export function DraftFiles({ draft }: { draft: Draft }): ReactNode {
  const uploaded = useSlot(draft.uploaded);
  const chosen = useSlot(draft.chosen);
  const { upload } = useSlot(draft.sending);
  const remove = (file: File): void => {
    if (file === upload?.file) upload.cancel();
    draft.chosen.change((now) => now.filter((other) => other !== file));
  };
  if (!uploaded.length && !chosen.length) return null;
  return (
    <div className="attachments">
      {uploaded.map(({ id, name }) => (
        <Chip
          key={id}
          name={name}
          onRemove={() => draft.uploaded.change((now) => now.filter((other) => other.id !== id))}
        />
      ))}
      {chosen.map((file, index) => (
        <Chip key={index} name={file.name} onRemove={() => remove(file)} />
      ))}
      {upload && (
        <div className="uploading faint">
          <progress aria-label={`Uploading ${upload.file.name}`} value={upload.share} />
          <span className="clipped">
            {upload.share < 1 ? `Uploading, ${Math.floor(upload.share * 100)}%` : 'Reading it…'}
          </span>
        </div>
      )}
    </div>
  );
}

function Chip({ name, onRemove }: { name: string; onRemove: () => void }): ReactNode {
  return (
    <button type="button" className="tag" aria-label={`Remove ${name}`} onClick={onRemove}>
      <span className="clipped">{name}</span> <Icon name="close" />
    </button>
  );
}
