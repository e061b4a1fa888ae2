import { type MouseEvent, type ReactNode, useId, useMemo, useState } from 'react';
import type { Citation, Receipt } from '../api/types.js';
import { Value } from '../receipts/value.js';
import { type Annotation, Markdown, OutsideLink } from '../ui/markdown.js';
import { CitedPassage } from './cited-passage.js';

interface Props {
  runId: string;
  text: string;
  receipts?: (Receipt & { start: number })[];
  citations?: Citation[];
}

/** Each place where a passage is cited. A ref is only letters, and may share its brackets. */
function placesOf(text: string, ref: string, render: Annotation['render']): Annotation[] {
  const places = text.matchAll(new RegExp(`\\[${ref}\\]|\\b${ref}\\b`, 'g'));
  return [...places].map((place) => ({ text: place[0], start: place.index, render }));
}

/** An answer or a question, in which each value shows its receipt, above the passages that it cites. */
export function Reply({ runId, text, receipts, citations }: Props): ReactNode {
  const [openRef, setOpenRef] = useState<string>();
  const listId = useId();
  const annotations = useMemo(() => {
    const numberOf = ({ ref, title }: Citation, index: number, isInLink: boolean): ReactNode => {
      const props = { className: 'value citation accent', title, children: index + 1 };
      const open = (event: MouseEvent): void => {
        event.preventDefault();
        setOpenRef(ref);
      };
      return isInLink ? <span {...props} /> : <a {...props} href={`#${listId}`} onClick={open} />;
    };
    return [
      ...(receipts ?? []).map((receipt): Annotation => ({
        text: receipt.value,
        start: receipt.start,
        render: (isInLink) => <Value runId={runId} receipt={receipt} isInLink={isInLink} />,
      })),
      ...(citations ?? []).flatMap((citation, index) =>
        placesOf(text, citation.ref, (isInLink) => numberOf(citation, index, isInLink)),
      ),
    ];
  }, [runId, text, receipts, citations, listId]);

  return (
    <>
      <Markdown text={text} annotations={annotations} />
      {citations?.[0] && (
        <ol id={listId} className="citations" aria-label="Sources">
          {citations.map(({ ref, title, url }, index) => (
            <li key={ref}>
              <button
                type="button"
                aria-expanded={ref === openRef}
                onClick={() => setOpenRef(ref === openRef ? undefined : ref)}
              >
                <span className="citation accent">{index + 1}</span> {title}
              </button>
              {/^https?:/i.test(url ?? '') && <OutsideLink href={url}>Open the page</OutsideLink>}
              {ref === openRef && <CitedPassage runId={runId} citedAs={ref} />}
            </li>
          ))}
        </ol>
      )}
    </>
  );
}
