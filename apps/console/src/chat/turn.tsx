import { type ReactNode, useEffect, useRef } from 'react';
import type { Run, Step } from '../api/types.js';
import { MESSAGE_STEP } from '../receipts/sources.js';
import { Link } from '../routing/link.js';
import { hasEnded } from '../runs/status.js';
import { type RunView, useRun } from '../runs/use-run.js';
import { useSession } from '../sessions/open-session.js';
import { CopyButton } from '../ui/copy-button.js';
import { lengthOf } from '../trace/wall-time.js';
import { formatCount } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { Markdown } from '../ui/markdown.js';
import { Busy, Failure } from '../ui/states.js';
import { useKeepInView } from '../ui/use-keep-in-view.js';
import { Activity } from './activity.js';
import { Attachments } from './attachments.js';
import { DraftCall } from './call-card.js';
import { CutFiles } from './cut-files.js';
import { Fallback, Thinking } from './model-notes.js';
import { Opening, Said } from './opening.js';
import { RunEnding } from './run-ending.js';
import { StopButton } from './stop-button.js';
import { TryAgain } from './try-again.js';

/** One message, and all that the agent did about it. */
export function Turn({ run, isTraced }: { run: Run; isTraced: boolean }): ReactNode {
  const { route, runs, reloadRuns, traceOf, isEndUser, maySpeak } = useSession();
  const view = useRun(run.id);
  const { ending, steps } = view;
  const element = useRef<HTMLElement>(null);
  const isLinked = route.runId === run.id;
  const isLoaded = steps !== undefined;

  const isUnanswered = ending?.step_type === 'final_answer' && ending.payload.unanswered;
  const model = steps?.findLast((step) => step.step_type === 'llm_call')?.payload.model;
  const draftText = (ending?.step_type === 'run_cancelled' && ending.payload.partial) || view.draft.text;
  const mayTryAgain = maySpeak && run.trigger === 'message' && run.id === runs.at(-1)?.id;

  const isListedAsLive = !hasEnded(run.status);
  useEffect(() => void (ending && isListedAsLive && reloadRuns()), [ending, isListedAsLive, reloadRuns]);
  useKeepInView(element, isLinked);

  return (
    <article ref={element} className={`turn ${run.replaced ? 'replaced' : ''}`} aria-busy={view.status === 'running'}>
      {run.replaced && <p className="caption">Replaced by a later message. The model no longer sees it.</p>}
      <Opening run={run} find={isLinked && route.step === MESSAGE_STEP ? route.find : undefined} />
      {model && run.attachments?.[0] && <CutFiles runId={run.id} />}
      <Activity runId={run.id} view={view} />
      {draftText && (
        <div className={ending ? undefined : 'draft'}>
          <Markdown text={draftText} />
        </div>
      )}
      {view.draft.calls.map((call, index) => call && <DraftCall key={index} {...call} />)}
      {isLoaded && !ending && <Unread run={run} steps={steps} />}
      {isLoaded && ending && (
        <RunEnding runId={run.id} ending={ending} remedy={mayTryAgain && <TryAgain run={run} steps={steps} />} />
      )}
      {ending && 'attachments' in ending.payload && <Attachments files={ending.payload.attachments} />}
      <Fallback view={view} />
      <Progress runId={run.id} view={view} />
      {isLoaded && view.status !== 'queued' && !isUnanswered && (
        <footer>
          <Link className="trace-link" to={traceOf(run.id)} aria-current={isTraced}>
            <Icon name="trace" /> Trace
            {ending && !isEndUser && ` · ${lengthOf(run.created_at, ending, view.elapsed).whole}`}
            {view.tokens > 0 && ` · ${formatCount(view.tokens, 'token')}`}
            {model && <span className="clipped">· {model}</span>}
          </Link>
          {ending?.step_type === 'final_answer' && <CopyButton text={ending.payload.content} label="Copy the answer" />}
        </footer>
      )}
    </article>
  );
}

/** The messages that have joined a run, and are not yet among its steps. */
function Unread({ run, steps }: { run: Run; steps: Step[] }): ReactNode {
  const { heard } = useSession();
  const openings = run.trigger === 'result' ? 0 : 1;
  const read = steps.filter(({ step_type }) => step_type === 'user_message').length;
  return heard
    .filter(({ run_id }) => run_id === run.id)
    .slice(openings + read)
    .map(({ id, content }) => <Said key={id} text={content} caption="The agent will read this next" />);
}

function Progress({ runId, view }: { runId: string; view: RunView }): ReactNode {
  const { session } = useSession();
  if (view.error) return <Failure error={view.error} />;
  if (view.isReconnecting) return <Busy>The connection was lost. Reconnecting…</Busy>;
  if (!view.steps) return <Busy />;
  // No model will be asked.
  if (session.mode === 'human' && !view.steps.length) return null;
  const written = [view.steps.length, view.draft.text.length, view.draft.calls.at(-1)?.json.length];
  if (view.isThinking) return <Thinking key={written.join()} view={view} />;
  return (
    view.status === 'queued' && (
      <div className="queued">
        <span className="muted">Waiting for the run before it.</span>
        <StopButton runId={runId} label="Cancel" />
      </div>
    )
  );
}
