import { type ReactNode, useState } from 'react';
import { Dialog } from './dialog.js';
import { IconButton } from './icon.js';

interface Props {
  verb?: string;
  noun: string;
  onConfirm: () => Promise<unknown>;
  /** What will be lost. */
  children: ReactNode;
}

export function DeleteButton({ verb = 'Delete', noun, onConfirm, children }: Props): ReactNode {
  const [isAsking, setIsAsking] = useState(false);
  return (
    <>
      <IconButton icon="trash" label={`${verb} ${noun}`} onClick={() => setIsAsking(true)} />
      {isAsking && (
        <Dialog
          title={`${verb} this ${noun}?`}
          verb={verb}
          isDestructive
          onConfirm={onConfirm}
          onClose={() => setIsAsking(false)}
        >
          <p className="muted plain">{children}</p>
        </Dialog>
      )}
    </>
  );
}
