import type { Page, Session } from 'agentcore/client';
import { createContext, use } from 'react';
import { api } from '../api/client.js';
import type { Account, Agent, Model, Tool, Workflow } from '../api/types.js';
import type { List } from '../api/use-load.js';
import { hasRole, mayOpen, type Role } from './sections.js';
import type { Waiting } from './use-waiting.js';

interface Catalog {
  account: Account;
  agents: Agent[];
  models: Model[];
  tools: Tool[];
  workflows: Workflow[];
  isOffline: boolean;
  /** Whether this account oversees any. */
  hasTenants: boolean;
}

/** What every page of a signed-in user shares. */
export interface Workspace extends Catalog {
  reloadCatalog: () => Promise<void>;
  sessions: List<Session>;
  waiting: Waiting;
}

export const WorkspaceContext = createContext<Workspace | undefined>(undefined);

export function useWorkspace(): Workspace {
  return use(WorkspaceContext) as Workspace;
}

export function useHasRole(role: Role): boolean {
  return hasRole(useWorkspace().account, role);
}

export function loadSessions(cursor?: string): Promise<Page<Session>> {
  return api.sessions.list({ limit: 50, cursor });
}

export async function loadCatalog(): Promise<Catalog> {
  const account = await api.auth.me();
  const none = { items: [] };
  const isOfTeam = account.tenant === undefined;
  const [{ items: agents }, { items: models }, { items: tools }, { items: tenants }, { items: workflows }] =
    await Promise.all([
      api.agents.list(),
      isOfTeam ? api.models.list() : none,
      isOfTeam ? api.tools.list() : none,
      mayOpen(account, 'tenants') ? api.tenants.list({ limit: 1 }) : none,
      mayOpen(account, 'workflows') ? api.workflows.list() : none,
    ]);
  return {
    account,
    agents,
    models,
    tools,
    workflows,
    isOffline: models.some(({ offline }) => offline),
    hasTenants: tenants.length > 0,
  };
}
