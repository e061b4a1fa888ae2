import type { ReactNode } from 'react';

/** Those that take no room or reorder their neighbours. Tabs and line ends show as themselves. */
const HIDDEN = /((?![\t\n]|\r\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])/u;

function nameOf(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
}

/** Text that somebody must judge, with each character that can't be seen replaced by its code. */
export function Literal({ text }: { text: string }): ReactNode {
  return text.split(HIDDEN).map((piece, index) =>
    index % 2 ? (
      <span key={index} className="hidden-character warning" title="An invisible character">
        {nameOf(piece)}
      </span>
    ) : (
      piece
    ),
  );
}
