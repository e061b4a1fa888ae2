import { type ReactNode, useCallback } from 'react';
import { api } from '../api/client.js';
import { useLoad } from '../api/use-load.js';
import { OutsideLink } from '../ui/markdown.js';
import { Busy, Empty, Failure } from '../ui/states.js';
import type { Shelf } from './uploads.js';

const MOST_FOUND = 10;

export function Passages({ base, tenant, search }: Shelf & { search: string }): ReactNode {
  const { data, error, reload } = useLoad(
    useCallback(() => api.knowledge.search(base, { q: search, tenant, limit: MOST_FOUND }), [base, tenant, search]),
  );
  if (!data) return error ? <Failure error={error} retry={reload} /> : <Busy />;
  if (!data.items.length)
    return (
      <Empty icon="search" title="No passage matches">
        An agent that asked this would find nothing either.
      </Empty>
    );
  return (
    <>
      {data.items.length === MOST_FOUND && <p className="faint">These are the best {MOST_FOUND} passages.</p>}
      <ol className="items card" aria-label="Passages">
        {data.items.map(({ document_id, title, url, text }, index) => (
          <li key={index}>
            <div>
              <p className="clipped">
                <b>
                  <OutsideLink href={url}>{title}</OutsideLink>
                </b>{' '}
                <span className="faint">{document_id}</span>
              </p>
              <p className="plain muted" dir="auto">
                {text}
              </p>
            </div>
          </li>
        ))}
      </ol>
    </>
  );
}
