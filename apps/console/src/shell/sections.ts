import type { Account } from '../api/types.js';
import type { Section } from '../routing/route.js';
import type { IconName } from '../ui/icon.js';

const ROLES = ['member', 'staff', 'admin'] as const;
export type Role = (typeof ROLES)[number];

/** Each role may do all that those before it may. */
export function hasRole({ role }: Account, needed: Role): boolean {
  return ROLES.indexOf(role as Role) >= ROLES.indexOf(needed);
}

export const SECTIONS: Record<Section, { label: string; icon: IconName; role: Role; isTeams?: true }> = {
  inbox: { label: 'Inbox', icon: 'inbox', role: 'member' },
  conversations: { label: 'Conversations', icon: 'message', role: 'member' },
  agents: { label: 'Agents', icon: 'model', role: 'member' },
  usage: { label: 'Usage', icon: 'chart', role: 'staff' },
  knowledge: { label: 'Knowledge', icon: 'document', role: 'staff' },
  'end-users': { label: 'End users', icon: 'people', role: 'staff' },
  tenants: { label: 'Tenants', icon: 'building', role: 'staff', isTeams: true },
  workflows: { label: 'Workflows', icon: 'trace', role: 'staff', isTeams: true },
  schedules: { label: 'Schedules', icon: 'clock', role: 'admin' },
  webhooks: { label: 'Webhooks', icon: 'webhook', role: 'admin', isTeams: true },
  accounts: { label: 'Accounts', icon: 'shield', role: 'admin' },
  account: { label: 'Your account', icon: 'person', role: 'member' },
  memories: { label: 'Memories', icon: 'memory', role: 'member' },
  keys: { label: 'API keys', icon: 'key', role: 'member' },
};

export function mayOpen(account: Account, section: Section): boolean {
  const { role, isTeams } = SECTIONS[section];
  return hasRole(account, role) && !(isTeams && account.tenant);
}
