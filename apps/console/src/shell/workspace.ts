import { createContext, use } from 'react';
import { api } from '../api/client.js';
import type { Account, Model, Session, Tool } from '../api/types.js';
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

export async function loadCatalog(): Promise<Catalog> {
  const [account, models, tools] = await Promise.all([
    api.get<Account>('/auth/me'),
    api.get<Model[]>('/models'),
    api.get<Tool[]>('/tools'),
  ]);
  return { account, models, tools, isOffline: models.some(({ offline }) => offline) };
}
