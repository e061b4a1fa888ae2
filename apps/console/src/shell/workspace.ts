import type { Page, Session } from 'agentcore/client';
import { createContext, use } from 'react';
import { api } from '../api/client.js';
import type { Account, Model, Tool } from '../api/types.js';
import type { List } from '../api/use-load.js';

interface Catalog {
  account: Account;
  models: Model[];
  tools: Tool[];
  isOffline: boolean;
}

/** What every page of a signed-in user shares. */
export interface Workspace extends Catalog {
  sessions: List<Session>;
}

export const WorkspaceContext = createContext<Workspace | undefined>(undefined);

export function useWorkspace(): Workspace {
  return use(WorkspaceContext) as Workspace;
}

export function loadSessions(cursor?: string): Promise<Page<Session>> {
  return api.sessions.list({ limit: 50, cursor });
}

export async function loadCatalog(): Promise<Catalog> {
  const [account, { items: models }, { items: tools }] = await Promise.all([
    api.auth.me(),
    api.models.list(),
    api.tools.list(),
  ]);
  return { account, models, tools, isOffline: models.some(({ offline }) => offline) };
}
