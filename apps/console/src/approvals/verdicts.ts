import { useCallback } from 'react';
import { api } from '../api/client.js';
import type { Account, Approval, Step } from '../api/types.js';
import { useLoad } from '../api/use-load.js';
import type { Tone } from '../runs/status.js';
import { useSession } from '../sessions/open-session.js';
import { useWorkspace } from '../shell/workspace.js';
import type { IconName } from '../ui/icon.js';

type Decision = Pick<Approval, 'approved' | 'decided_by' | 'decided_by_name'>;

/** Such as "Denied by Ada". */
export function verdictOf({ approved, decided_by, decided_by_name }: Decision, account: Account): string {
  const who = decided_by === account.id ? 'you' : decided_by_name;
  return `${approved ? 'Approved' : 'Denied'}${who ? ` by ${who}` : ''}`;
}

const EFFECTS: Record<NonNullable<Approval['effect']>, { tone: Tone; icon: IconName; sequel?: string }> = {
  under_way: { tone: 'neutral', icon: 'clock', sequel: 'no result yet' },
  done: { tone: 'good', icon: 'check' },
  failed: { tone: 'danger', icon: 'alert', sequel: 'the call failed' },
  unknown: { tone: 'warning', icon: 'question', sequel: 'its outcome is unknown' },
  never_ran: { tone: 'warning', icon: 'stop', sequel: 'the call never ran' },
};

/** How a decided call looks. Only one that has had its effect is green. */
export function lookOf({ effect }: Approval): (typeof EFFECTS)['done'] {
  return effect ? EFFECTS[effect] : { tone: 'danger', icon: 'refused' };
}

/** The verdict of a step, which has only the id of who decided. */
export function useVerdict({ payload }: Step<'approval'>): string {
  const { account } = useWorkspace();
  const sessionId = useSession().session.id;
  const otherId = payload.decided_by === account.id ? undefined : payload.decided_by;
  const { data: decided_by_name } = useLoad(
    useCallback(async () => {
      if (!otherId) return undefined;
      const { items } = await api.approvals.list({ status: 'decided', session_id: sessionId });
      return items.find(({ decided_by }) => decided_by === otherId)?.decided_by_name;
    }, [otherId, sessionId]),
  );
  return verdictOf({ ...payload, decided_by_name }, account);
}
