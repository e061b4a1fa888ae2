import { allPages } from '../api/all-pages.js';
import { api } from '../api/client.js';
import type { Approval } from '../api/types.js';

export type CallAddress = Pick<Approval, 'run_id' | 'call_id'>;

/** `withdrawn` means that its run ended without a decision. */
export type Outcome = Approval | 'pending' | 'withdrawn';

export function keyOf({ run_id, call_id }: CallAddress): string {
  return `${run_id}/${call_id}`;
}

/** A conversation's, newest first. */
export function loadApprovalsIn(sessionId: string, status: 'pending' | 'decided'): Promise<Approval[]> {
  return allPages((cursor) => api.approvals.list({ status, session_id: sessionId, cursor }));
}

export async function loadOutcome(sessionId: string, call: CallAddress): Promise<Outcome> {
  const find = async (status: 'pending' | 'decided'): Promise<Approval | undefined> =>
    (await loadApprovalsIn(sessionId, status)).find((other) => keyOf(other) === keyOf(call));
  // In this order, a decision that comes in between is still found.
  return (await find('pending')) ? 'pending' : ((await find('decided')) ?? 'withdrawn');
}

/** Whether it may yet change. */
export function isOpen(outcome: Outcome): boolean {
  return typeof outcome === 'string' ? outcome === 'pending' : outcome.effect === 'under_way';
}
