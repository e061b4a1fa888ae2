import './receipts.css';
import { type ReactNode, useEffect, useMemo, useRef } from 'react';
import { piecesOf } from './pieces.js';

export function Marked({ text, find }: { text: string; find: string }): ReactNode {
  const pieces = useMemo(() => piecesOf(text, [find]), [text, find]);
  return pieces.map((piece, index) => (piece.isFound ? <mark key={index}>{piece.text}</mark> : piece.text));
}

/** Text where a receipt may lead. If one did, `find` is marked and brought into view. */
export function Highlighted({ text, find }: { text: string; find?: string }): ReactNode {
  const element = useRef<HTMLSpanElement>(null);
  useEffect(() => {
    element.current?.querySelector('mark')?.scrollIntoView({ block: 'center' });
  }, [text, find]);
  return (
    <span ref={element} className="followed">
      {find ? <Marked text={text} find={find} /> : text}
    </span>
  );
}
