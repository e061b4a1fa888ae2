import { type ReactNode, useState } from 'react';
import { IconButton } from './icon.js';

export function CopyButton({ text, label }: { text: string; label: string }): ReactNode {
  const [isCopied, setIsCopied] = useState(false);
  // Browsers offer the clipboard only to HTTPS and to localhost.
  if (!isSecureContext) return null;
  return (
    <IconButton
      icon={isCopied ? 'check' : 'copy'}
      label={isCopied ? 'Copied' : label}
      onClick={() => void navigator.clipboard.writeText(text).then(() => setIsCopied(true))}
      onBlur={() => setIsCopied(false)}
    />
  );
}
