import { type ReactNode, useEffect, useState } from 'react';
import { Input } from './form.js';
import { Icon } from './icon.js';

const TYPING_PAUSE_MS = 250;

interface Props {
  label: string;
  value?: string;
  /** Called once the typing pauses. */
  onSearch: (text: string) => void;
}

export function SearchBox({ label, value = '', onSearch }: Props): ReactNode {
  // Typing holds only until somebody else changes the value, as the Back button does.
  const [edit, setEdit] = useState({ typed: value, over: value });
  const isOwn = edit.over === value || edit.typed.trim() === value;
  if (edit.over !== value) setEdit({ typed: isOwn ? edit.typed : value, over: value });
  const text = edit.typed.trim();
  useEffect(() => {
    const timer = text === value ? undefined : setTimeout(() => onSearch(text), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text, value, onSearch]);
  return (
    <div className="search">
      <Icon name="search" />
      <Input
        type="search"
        aria-label={label}
        placeholder={label}
        value={edit.typed}
        onChange={(typed) => setEdit({ typed, over: value })}
      />
    </div>
  );
}
