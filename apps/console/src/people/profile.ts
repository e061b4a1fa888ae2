import type { Account } from '../api/types.js';

export const NAME_HINT = "Customers see it beside staff's replies.";

/** Only what was edited is sent, so that a colleague's other change stays. */
export function changesTo(account: Account, email: string, name: string): { email?: string; username?: string | null } {
  const username = name.trim() || null;
  return {
    email: email === account.email ? undefined : email,
    username: username === account.username ? undefined : username,
  };
}
