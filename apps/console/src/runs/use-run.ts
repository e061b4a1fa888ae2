import { useMemo, useSyncExternalStore } from 'react';
import type { RunStatus, Step } from '../api/types.js';
import { useSession } from '../sessions/open-session.js';
import { type FeedState, UNLOADED } from './run-feed.js';
import { type Span, type Timeline, timelineOf } from './spans.js';
import { type Ending, endingOf, hasEnded, statusAfter } from './status.js';

export interface RunView extends FeedState, Timeline {
  status: RunStatus;
  ending?: Ending;
  tokens: number;
  /** Whether the model's reply is what the run is waiting for. */
  isThinking: boolean;
}

const QUEUED: FeedState = { ...UNLOADED, steps: [] };
const NO_FEED = { subscribe: () => () => {}, snapshot: () => QUEUED };

/** A run of the open session, live until it ends. */
export function useRun(runId: string): RunView {
  const { runs, activeRun, feedOf } = useSession();
  const listed = runs.find(({ id }) => id === runId);
  // A browser has six connections to a server, so a run that waits its turn gets no stream yet.
  const isQueued = listed !== undefined && listed !== activeRun && !hasEnded(listed.status);
  const feed = isQueued ? NO_FEED : feedOf(runId);
  const state = useSyncExternalStore(feed.subscribe, feed.snapshot);
  const folded = useMemo(() => fold(state.steps ?? [], listed?.created_at), [state.steps, listed?.created_at]);
  const status = isQueued || !state.steps ? (listed?.status ?? 'queued') : folded.status;
  const isThinking = status === 'running' && !state.error && folded.isModelsTurn;
  return { ...state, ...folded, status, isThinking };
}

function statusOfWaits(spans: Span[]): RunStatus {
  if (spans.some((span) => span.kind === 'approval' && !span.decision)) return 'needs_approval';
  return spans.some((span) => span.kind === 'call' && span.waiting && !span.result) ? 'waiting' : 'running';
}

function fold(
  steps: Step[],
  submittedAt?: string,
): Timeline & Pick<RunView, 'status' | 'ending' | 'tokens'> & { isModelsTurn: boolean } {
  const timeline = timelineOf(steps, submittedAt);
  const ending = endingOf(steps);
  return {
    ...timeline,
    ending,
    status: ending ? statusAfter(ending) : statusOfWaits(timeline.spans),
    tokens: steps.reduce((sum, step) => sum + (step.step_type === 'llm_call' ? step.payload.tokens_used : 0), 0),
    isModelsTurn: steps.at(-1)?.step_type !== 'approval' && timeline.spans.every(({ end }) => end !== undefined),
  };
}
