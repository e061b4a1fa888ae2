import { type ReactNode, useState } from 'react';
import { Dialog } from '../ui/dialog.js';
import { Field, Input } from '../ui/form.js';

interface Props {
  name: string;
  onRename: (name: string) => Promise<void>;
}

export function SessionName({ name, onRename }: Props): ReactNode {
  const [typed, setTyped] = useState<string>();
  return (
    <>
      <button type="button" className="session-name clipped" title="Rename" onClick={() => setTyped(name)}>
        {name}
      </button>
      {typed !== undefined && (
        <Dialog
          title="Rename this session"
          verb="Rename"
          onConfirm={() => onRename(typed)}
          onClose={() => setTyped(undefined)}
        >
          <Field label="Name">
            <Input required value={typed} onChange={setTyped} onFocus={({ target }) => target.select()} />
          </Field>
        </Dialog>
      )}
    </>
  );
}
