import type { Session } from 'agentcore/client';
import type { Account } from '../api/types.js';

/** Who has a conversation, if any of the staff does: "you", or a name. */
export function holderOf({ assignee, assignee_name }: Session, account: Account): string | undefined {
  if (!assignee) return undefined;
  return assignee === account.id ? 'you' : (assignee_name ?? 'a former colleague');
}
