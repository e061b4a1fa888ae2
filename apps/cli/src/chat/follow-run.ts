import { messageOf } from '#errors';
import type { RunStatus } from '#runs';
import { type ApiClient, ApiError } from './api-client.js';
import { Approvals, showCall } from './approvals.js';
import { framesOf } from './run-frames.js';
import { RunView } from './run-view.js';
import { note } from './screen.js';

const CANCEL_SECONDS = 5;

/** How a run was left: its status, or `interrupted` if it was cancelled from here. */
export type Outcome = Exclude<RunStatus, 'queued' | 'running'> | 'interrupted';

/**
 * Shows a run until it ends, or parks with nobody at a terminal to decide. Ctrl-C cancels it, even if it comes while
 * `starting` is still to give the run's id.
 */
export async function followRun(api: ApiClient, starting: Promise<string>, isLive: boolean): Promise<Outcome> {
  const leave = new AbortController();
  let isCancelling = false;
  const interrupt = (): void => {
    if (isCancelling) return;
    isCancelling = true;
    starting
      .then((runId) => api.send('DELETE', `/runs/${runId}`, undefined, CANCEL_SECONDS))
      .then(
        () => leave.abort('interrupted'),
        (error: ApiError) => {
          // On a 409 it has just ended, and the stream is about to say how.
          if (error.status !== 409) leave.abort(new ApiError(`The run may still be going. ${messageOf(error)}`));
        },
      );
  };

  process.on('SIGINT', interrupt);
  try {
    const runId = await starting;
    const approvals = new Approvals(api, runId, { interrupt, error: (error) => leave.abort(error) });
    const status = await watch(framesOf(api, runId, leave.signal), new RunView(isLive), approvals);
    if (status && status !== 'cancelled') return status;
    if (!status && leave.signal.reason !== 'interrupted') throw leave.signal.reason;
    note('The run was cancelled.', 'yellow');
    return isCancelling ? 'interrupted' : 'cancelled';
  } finally {
    process.off('SIGINT', interrupt);
  }
}

async function watch(
  frames: ReturnType<typeof framesOf>,
  view: RunView,
  approvals: Approvals,
): Promise<Outcome | undefined> {
  try {
    for await (const frame of frames) {
      view.show(frame);
      if (frame.event === 'done') return frame.data.status as Outcome;
      if (frame.event !== 'approval' && frame.event !== 'needs_approval') continue;
      const { step_type, payload } = frame.data;
      if (step_type === 'approval') approvals.withdraw(payload.call_id);
      if (step_type !== 'needs_approval') continue;
      if (!process.stdin.isTTY) {
        showCall(payload);
        return 'needs_approval';
      }
      approvals.request(payload);
    }
    return undefined;
  } finally {
    await approvals.close();
  }
}
