import './shell.css';
import type { ReactNode } from 'react';
import { useList, useLoad } from '../api/use-load.js';
import { KeysPage } from '../keys/keys-page.js';
import { MemoriesPage } from '../memories/memories-page.js';
import { Link } from '../routing/link.js';
import { useRoute } from '../routing/route.js';
import { NewSessionPage } from '../sessions/new-session-page.js';
import { SessionPage } from '../sessions/session-page.js';
import { Busy, Empty, Failure } from '../ui/states.js';
import { Page } from './page.js';
import { Sidebar } from './sidebar.js';
import { loadCatalog, loadSessions, WorkspaceContext } from './workspace.js';

export function Shell(): ReactNode {
  const { data: catalog, error, reload } = useLoad(loadCatalog);
  const sessions = useList(loadSessions);
  if (!catalog) return <main className="centred">{error ? <Failure error={error} retry={reload} /> : <Busy />}</main>;
  return (
    <WorkspaceContext value={{ ...catalog, sessions }}>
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
  switch (route.page) {
    case 'new':
      return <NewSessionPage />;
    case 'session':
      return <SessionPage key={route.sessionId} route={route} />;
    case 'memories':
      return <MemoriesPage memoryId={route.memoryId} find={route.find} />;
    case 'keys':
      return <KeysPage />;
    case 'unknown':
      return (
        <Page title="Not found">
          <Empty icon="search" title="There is no such page">
            <Link to={{ page: 'new' }}>Start a session</Link>
          </Empty>
        </Page>
      );
  }
}
