import type { ReactNode } from 'react';
// eslint-disable-next-line no-restricted-imports -- The terminal chat must show the same characters.
import { INVISIBLE } from '../../../../libs/core/src/text/invisible.js';

function nameOf(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
}

/** Text that somebody must judge, with each character that can't be seen replaced by its code. */
export function Literal({ text }: { text: string }): ReactNode {
  return text.split(INVISIBLE).map((piece, index) =>
    index % 2 ? (
      <span key={index} className="hidden-character warning" title="An invisible character">
        {nameOf(piece)}
      </span>
    ) : (
      piece
    ),
  );
}
