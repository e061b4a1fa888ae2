import type { ReactNode } from 'react';
import type { Account } from '../api/types.js';
import type { Tone } from '../runs/status.js';
import type { Role } from '../shell/sections.js';

export const ROLES: Record<Role, { label: string; tone: Tone; rights: string }> = {
  member: { label: 'Member', tone: 'neutral', rights: 'Has sessions of their own, with any agent.' },
  staff: {
    label: 'Staff',
    tone: 'good',
    rights: "Reads every agent's conversations and usage, and decides approvals.",
  },
  admin: {
    label: 'Admin',
    tone: 'accent',
    rights: 'Does all that staff do, and manages people, knowledge, schedules and webhooks.',
  },
};

export function RoleBadge({ account }: { account: Account }): ReactNode {
  const { label, tone } = ROLES[account.role as Role];
  return <span className={`badge ${tone}`}>{label}</span>;
}
