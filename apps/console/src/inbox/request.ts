import { allPages } from '../api/all-pages.js';
import { api } from '../api/client.js';
import type { Approval, Run } from '../api/types.js';

/** What led to a call. */
export interface Request {
  /** The turn of the conversation in which it was made, or which handed its work on. */
  runId: string;
  /** The user's message, and those that joined its run. */
  messages: string[];
  /** The conversation's latest runs, back to that one. */
  runs: Run[];
}

async function outermostOf(runId: string): Promise<string> {
  const { parent_run_id, trigger } = await api.runs.get(runId);
  return parent_run_id && (trigger === 'agent' || trigger === 'background') ? outermostOf(parent_run_id) : runId;
}

export async function loadRequest({ run_id, root_session_id }: Approval): Promise<Request> {
  const runId = await outermostOf(run_id);
  // A run that passes on a background call's result has no words of the user's, so the message before it counts.
  const askingIn = (runs: Run[]): Run | undefined => {
    const place = runs.findIndex(({ id }) => id === runId);
    return place < 0 ? undefined : runs.slice(place).find(({ trigger }) => trigger !== 'result' && trigger !== 'staff');
  };
  const [runs, steps] = await Promise.all([
    allPages(
      (cursor) => api.sessions.runs(root_session_id, { include: 'staff', limit: 50, cursor }),
      (loaded) => askingIn(loaded) !== undefined,
    ),
    api.runs.steps(runId),
  ]);
  const joined = steps.items.flatMap((step) => (step.step_type === 'user_message' ? step.payload.content : []));
  return { runId, messages: [askingIn(runs)?.user_message ?? [], joined].flat(), runs };
}
