import type { AgentCore, RunEvent } from '#client';
import { messageOf, StartError } from '#core';
import type { RunStatus } from '#runs';
import { hasStatus } from './connect.js';
import { printable } from './printable.js';
import { Questions, showCall } from './questions.js';
import { RunView } from './run-view.js';
import { note } from './screen.js';

const CANCEL_SECONDS = 5;
/** About a minute of tries. */
const MAX_FAILURES = 20;

/** How a run was left: its status, or `interrupted` if it was cancelled from here. */
export type Outcome = Exclude<RunStatus, 'queued' | 'running'> | 'interrupted';

/**
 * Shows a run until it ends, or parks with nobody at a terminal to answer. Ctrl-C cancels it, even if it comes while
 * `starting` is still to give the run's id.
 */
export async function followRun(api: AgentCore, starting: Promise<string>, isLive: boolean): Promise<Outcome> {
  const leave = new AbortController();
  let isCancelling = false;
  const interrupt = (): void => {
    if (isCancelling) return;
    isCancelling = true;
    starting
      .then((runId) => api.withSignal(AbortSignal.timeout(CANCEL_SECONDS * 1000)).runs.cancel(runId))
      .then(
        () => leave.abort('interrupted'),
        (error: unknown) => {
          // On a 409 it has just ended, and the stream is about to say how.
          if (hasStatus(error, 409)) return;
          leave.abort(new StartError(`The run may still be going. ${printable(messageOf(error))}`));
        },
      );
  };

  process.on('SIGINT', interrupt);
  try {
    const runId = await starting;
    const questions = new Questions(api, runId, { interrupt, error: (error) => leave.abort(error) });
    const frames = api.withSignal(leave.signal).runs.stream(runId, { onRetry });
    const status = await watch(frames, new RunView(isLive), questions).catch((error: unknown) => {
      if (error !== 'interrupted') throw error;
    });
    if (status && status !== 'cancelled') return status;
    note('The run was cancelled.', 'yellow');
    return isCancelling ? 'interrupted' : 'cancelled';
  } finally {
    process.off('SIGINT', interrupt);
  }
}

function onRetry(_: unknown, failures: number): void {
  if (failures === 1) note('The connection is lost. Trying again…', 'yellow');
  if (failures > MAX_FAILURES) throw new StartError('Lost the server. The run goes on, and --session finds it again.');
}

async function watch(
  frames: AsyncIterable<RunEvent>,
  view: RunView,
  questions: Questions,
): Promise<Outcome | undefined> {
  try {
    for await (const frame of frames) {
      view.show(frame);
      if (frame.event === 'done') return frame.data.status as Outcome;
      if (!('step_type' in frame.data)) continue;
      const { step_type, payload } = frame.data;
      if (step_type === 'approval' || step_type === 'tool_result') questions.withdraw(payload.call_id);
      if (step_type === 'needs_approval') {
        if (!process.stdin.isTTY) {
          showCall(payload);
          return 'needs_approval';
        }
        questions.askForDecision(payload);
      }
      if (step_type === 'waiting' && payload.for === 'client') {
        if (!process.stdin.isTTY) return 'waiting';
        questions.askForResult(payload);
      }
    }
    return undefined;
  } finally {
    await questions.close();
  }
}
