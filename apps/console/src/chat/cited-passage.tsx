import { type ReactNode, useCallback } from 'react';
import { useLoad } from '../api/use-load.js';
import { useSession } from '../sessions/open-session.js';
import { Markdown } from '../ui/markdown.js';
import { Busy, Failure } from '../ui/states.js';

const bringIntoView = (element: HTMLElement | null): void => element?.scrollIntoView({ block: 'nearest' });

/** The words that an answer rests on, as the search gave them then. Documents are stored as Markdown. */
export function CitedPassage({ runId, citedAs }: { runId: string; citedAs: string }): ReactNode {
  const { client } = useSession();
  const { data, error, reload } = useLoad(
    useCallback(() => client.runs.citation(runId, citedAs), [client, runId, citedAs]),
  );
  if (!data) return <div className="passage">{error ? <Failure error={error} retry={reload} /> : <Busy />}</div>;
  return (
    <blockquote ref={bringIntoView} className="passage">
      <Markdown text={data.text} />
    </blockquote>
  );
}
