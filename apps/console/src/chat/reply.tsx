import { type ReactNode, useMemo } from 'react';
import type { Citation, Receipt } from '../api/types.js';
import { Value } from '../receipts/value.js';
import { type Annotation, Markdown, OutsideLink } from '../ui/markdown.js';

interface Props {
  runId: string;
  text: string;
  receipts?: (Receipt & { start: number })[];
  citations?: Citation[];
}

/** Each place where a passage is cited shows its number. A ref is only letters, and may share its brackets. */
function placesOf(text: string, { ref, title }: Citation, index: number): Annotation[] {
  const render = (): ReactNode => (
    <span className="citation accent" title={title}>
      {index + 1}
    </span>
  );
  const places = text.matchAll(new RegExp(`\\[${ref}\\]|\\b${ref}\\b`, 'g'));
  return [...places].map((place) => ({ text: place[0], start: place.index, render }));
}

/** An answer or a question, in which each value shows its receipt, above the passages that it cites. */
export function Reply({ runId, text, receipts, citations }: Props): ReactNode {
  const annotations = useMemo(
    () => [
      ...(receipts ?? []).map((receipt): Annotation => ({
        text: receipt.value,
        start: receipt.start,
        render: (isInLink) => <Value runId={runId} receipt={receipt} isInLink={isInLink} />,
      })),
      ...(citations ?? []).flatMap((citation, index) => placesOf(text, citation, index)),
    ],
    [runId, text, receipts, citations],
  );
  return (
    <>
      <Markdown text={text} annotations={annotations} />
      {citations?.[0] && (
        <ol className="citations" aria-label="Sources">
          {citations.map(({ ref, title, url }, index) => (
            <li key={ref}>
              <span className="citation accent">{index + 1}</span> <OutsideLink href={url}>{title}</OutsideLink>
            </li>
          ))}
        </ol>
      )}
    </>
  );
}
