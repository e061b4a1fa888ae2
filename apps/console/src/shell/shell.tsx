import { TenantsPage } from '../tenants/tenants-page.js';
import { WorkflowsPage } from '../workflows/workflows-page.js';
import { hasRole, mayOpen, SECTIONS } from './sections.js';
import './shell.css';
import type { ReactNode } from 'react';
import { AgentsPage } from '../agents/agents-page.js';
import { useList, useLoad, usePolling } from '../api/use-load.js';
import { ConversationsPage } from '../conversations/conversations-page.js';
import { InboxPage } from '../inbox/inbox-page.js';
import { KeysPage } from '../keys/keys-page.js';
import { KnowledgePage } from '../knowledge/knowledge-page.js';
import { MemoriesPage } from '../memories/memories-page.js';
import { AccountPage } from '../people/account-page.js';
import { AccountsPage } from '../people/accounts-page.js';
import { EndUsersPage } from '../people/end-users-page.js';
import { Link } from '../routing/link.js';
import { type Section, type SectionRoute, useRoute } from '../routing/route.js';
import { SchedulesPage } from '../schedules/schedules-page.js';
import { NewSessionPage } from '../sessions/new-session-page.js';
import { RunPage } from '../sessions/run-page.js';
import { SessionPage } from '../sessions/session-page.js';
import { awaitsTitle } from '../sessions/titles.js';
import { Busy, Empty, Failure } from '../ui/states.js';
import { UsagePage } from '../usage/usage-page.js';
import { WebhooksPage } from '../webhooks/webhooks-page.js';
import { Page } from './page.js';
import { Sidebar } from './sidebar.js';
import { useWaiting } from './use-waiting.js';
import { loadCatalog, loadSessions, useWorkspace, WorkspaceContext } from './workspace.js';

const PAGES: Record<Section, (route: SectionRoute) => ReactNode> = {
  inbox: InboxPage,
  conversations: ConversationsPage,
  agents: AgentsPage,
  usage: UsagePage,
  knowledge: KnowledgePage,
  'end-users': EndUsersPage,
  tenants: TenantsPage,
  workflows: WorkflowsPage,
  schedules: SchedulesPage,
  webhooks: WebhooksPage,
  accounts: AccountsPage,
  account: AccountPage,
  memories: MemoriesPage,
  keys: KeysPage,
};

export function Shell(): ReactNode {
  const { data: catalog, error, reload } = useLoad(loadCatalog);
  const sessions = useList(loadSessions);
  const waiting = useWaiting(catalog !== undefined && hasRole(catalog.account, 'staff'));
  usePolling(sessions.reload, sessions.data?.some(awaitsTitle) ?? false);
  if (!catalog) return <main className="centred">{error ? <Failure error={error} retry={reload} /> : <Busy />}</main>;
  return (
    <WorkspaceContext value={{ ...catalog, reloadCatalog: reload, sessions, waiting }}>
      <div className="shell">
        <Sidebar />
        <main>
          <CurrentPage />
        </main>
      </div>
    </WorkspaceContext>
  );
}

function CurrentPage(): ReactNode {
  const route = useRoute();
  const { account } = useWorkspace();
  if (route.page === 'session') return <SessionPage key={route.sessionId} route={route} />;
  if (route.page === 'run') return <RunPage key={route.runId} route={route} />;
  // A tenant has no plain sessions, so its staff start at their desk.
  if (route.page === 'new' && account.tenant && !route.query?.agent) return <InboxPage />;
  if (route.page === 'new') return <NewSessionPage key={JSON.stringify(route.query)} />;
  if (route.page === 'unknown') return <DeadEnd title="Not found" reason="There is no such page" />;
  const { label, role } = SECTIONS[route.page];
  if (!hasRole(account, role))
    return <DeadEnd title={label} reason={`This page is for ${role === 'admin' ? 'admins' : 'staff'}`} />;
  if (!mayOpen(account, route.page)) return <DeadEnd title="Not found" reason="There is no such page" />;
  const SectionPage = PAGES[route.page];
  return <SectionPage {...route} />;
}

function DeadEnd({ title, reason }: { title: string; reason: string }): ReactNode {
  return (
    <Page title={title}>
      <Empty icon="search" title={reason}>
        <Link to={{ page: 'new' }}>Go to the start</Link>
      </Empty>
    </Page>
  );
}
