import { type ReactNode, useEffect, useRef } from 'react';
import type { Run } from '../api/types.js';
import { MESSAGE_STEP } from '../receipts/sources.js';
import { Link } from '../routing/link.js';
import { hasEnded } from '../runs/status.js';
import { type RunView, useRun } from '../runs/use-run.js';
import { useSession } from '../sessions/open-session.js';
import { CopyButton } from '../ui/copy-button.js';
import { formatCount, formatDuration } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { Markdown } from '../ui/markdown.js';
import { Busy, Failure } from '../ui/states.js';
import { useKeepInView } from '../ui/use-keep-in-view.js';
import { Activity } from './activity.js';
import { Attachments } from './attachments.js';
import { DraftCall } from './call-card.js';
import { Opening } from './opening.js';
import { RunEnding } from './run-ending.js';
import { StopButton } from './stop-button.js';

/** One message, and all that the agent did about it. */
export function Turn({ run, isTraced }: { run: Run; isTraced: boolean }): ReactNode {
  const { route, reloadRuns, traceOf, isEndUser } = useSession();
  const view = useRun(run.id);
  const { ending, steps } = view;
  const element = useRef<HTMLElement>(null);
  const isLinked = route.runId === run.id;
  const isLoaded = steps !== undefined;

  const isListedAsLive = !hasEnded(run.status);
  useEffect(() => void (ending && isListedAsLive && reloadRuns()), [ending, isListedAsLive, reloadRuns]);
  useKeepInView(element, isLinked);

  return (
    <article ref={element} className={`turn ${run.replaced ? 'replaced' : ''}`} aria-busy={view.status === 'running'}>
      {run.replaced && <p className="caption">Replaced by a later message. The model no longer sees it.</p>}
      <Opening run={run} find={isLinked && route.step === MESSAGE_STEP ? route.find : undefined} />
      <Activity runId={run.id} view={view} />
      {view.draft.text && (
        <div className={ending ? undefined : 'draft'}>
          <Markdown text={view.draft.text} />
        </div>
      )}
      {view.draft.calls.map((call, index) => call && <DraftCall key={index} {...call} />)}
      {ending && <RunEnding runId={run.id} ending={ending} />}
      {ending && 'attachments' in ending.payload && <Attachments files={ending.payload.attachments} />}
      <Progress runId={run.id} view={view} />
      {isLoaded && view.status !== 'queued' && (
        <footer>
          <Link className="trace-link" to={traceOf(run.id)} aria-current={isTraced}>
            <Icon name="trace" /> Trace
            {ending && !isEndUser && ` · ${formatDuration(view.elapsed)}`}
            {view.tokens > 0 && ` · ${formatCount(view.tokens, 'token')}`}
          </Link>
          {ending?.step_type === 'final_answer' && <CopyButton text={ending.payload.content} label="Copy the answer" />}
        </footer>
      )}
    </article>
  );
}

function Progress({ runId, view }: { runId: string; view: RunView }): ReactNode {
  if (view.error) return <Failure error={view.error} />;
  if (view.isReconnecting) return <Busy>The connection was lost. Reconnecting…</Busy>;
  if (!view.steps) return <Busy />;
  if (view.isThinking && !view.draft.text && !view.draft.calls.length) return <Busy>Thinking…</Busy>;
  return (
    view.status === 'queued' && (
      <div className="queued">
        <span className="muted">Waiting for the run before it.</span>
        <StopButton runId={runId} label="Cancel" />
      </div>
    )
  );
}
