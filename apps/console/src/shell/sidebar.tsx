import { hasRole, mayOpen, SECTIONS } from './sections.js';
import './sidebar.css';
import type { MouseEvent, ReactNode } from 'react';
import { BASE_PATH } from '../api/base-path.js';
import { token } from '../api/token.js';
import { Link } from '../routing/link.js';
import { navigate, type Section, useRoute } from '../routing/route.js';
import { titleOf } from '../sessions/titles.js';
import { Icon, IconButton } from '../ui/icon.js';
import logo from '../ui/logo.svg';
import { ListState } from '../ui/states.js';
import { unsettle } from '../ui/steady-button.js';
import { useMedia } from '../ui/use-media.js';
import { ThemeButton } from './theme-button.js';
import { useWorkspace } from './workspace.js';

const MENU_ID = 'menu';

const DESK: Section[] = ['inbox', 'conversations', 'agents', 'usage'];
const MANAGED: Section[] = ['knowledge', 'end-users', 'tenants', 'workflows', 'schedules', 'webhooks', 'accounts'];
const OWN: Section[] = ['memories', 'keys'];

export function openMenu(): void {
  (document.getElementById(MENU_ID) as HTMLDialogElement).showModal();
}

/** A click on the backdrop has the dialog itself as its target. */
function closeOnLinkOrBackdrop({ target, currentTarget }: MouseEvent<HTMLDialogElement>): void {
  if (target !== currentTarget && !(target as Element).closest('a')) return;
  unsettle();
  currentTarget.close();
}

function signOut(): void {
  navigate({ page: 'new' });
  token.set(null);
}

/** On a narrow screen it is a modal dialog, so that nothing beneath it can be pressed. */
export function Sidebar(): ReactNode {
  if (useMedia('(min-width: 800px)')) return <Navigation />;
  return (
    <dialog id={MENU_ID} className="menu" aria-label="Menu" onClick={closeOnLinkOrBackdrop}>
      <Navigation />
    </dialog>
  );
}

function Navigation(): ReactNode {
  const { account, sessions } = useWorkspace();
  const route = useRoute();
  const openId = route.page === 'session' ? route.sessionId : undefined;
  return (
    <nav className="sidebar" aria-label="Main">
      <div className="brand">
        <img src={logo} alt="" width={24} height={24} /> AgentCore
      </div>
      <div className="nav-items">
        {!account.tenant && (
          <Link className="nav-item" to={{ page: 'new' }} aria-current={route.page === 'new' && 'page'}>
            <Icon name="plus" /> New session
          </Link>
        )}
        <SectionLinks sections={DESK} />
        {hasRole(account, 'staff') && <h2 className="caption">Manage</h2>}
        <SectionLinks sections={MANAGED} />
        <h2 className="caption">Yours</h2>
        <SectionLinks sections={OWN} />
        <a className="nav-item" href={`${BASE_PATH}/scalar`} target="_blank">
          <Icon name="book" /> API reference
        </a>

        <h2 className="caption">Sessions</h2>
        {sessions.data?.map((session) => (
          <Link
            key={session.id}
            className="nav-item"
            to={{ page: 'session', sessionId: session.id }}
            aria-current={session.id === openId && 'page'}
          >
            <span className="clipped">{titleOf(session)}</span>
          </Link>
        ))}
        {sessions.data?.length === 0 && <p className="faint">None yet.</p>}
        <ListState list={sessions} />
      </div>

      <footer>
        <Link
          className="nav-item"
          to={{ page: 'account' }}
          title="Your account"
          aria-current={route.page === 'account' && 'page'}
        >
          <Icon name="person" />
          <span className="clipped">{account.username ?? account.email}</span>
        </Link>
        <ThemeButton />
        <IconButton icon="leave" label="Sign out" onClick={signOut} />
      </footer>
    </nav>
  );
}

function SectionLinks({ sections }: { sections: Section[] }): ReactNode {
  const { account, waiting } = useWorkspace();
  const route = useRoute();
  return sections
    .filter((page) => mayOpen(account, page))
    .map((page) => (
      <Link key={page} className="nav-item" to={{ page }} aria-current={route.page === page && 'page'}>
        <Icon name={SECTIONS[page].icon} /> {SECTIONS[page].label}
        {page === 'inbox' && waiting.count && <span className="count">{waiting.count}</span>}
      </Link>
    ));
}
