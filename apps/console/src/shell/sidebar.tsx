import './sidebar.css';
import type { MouseEvent, ReactNode } from 'react';
import { BASE_PATH } from '../api/base-path.js';
import { token } from '../api/token.js';
import { Link } from '../routing/link.js';
import { navigate, useRoute } from '../routing/route.js';
import { Icon, IconButton } from '../ui/icon.js';
import logo from '../ui/logo.svg';
import { ListState } from '../ui/states.js';
import { ThemeButton } from './theme-button.js';
import { useWorkspace } from './workspace.js';

export const SIDEBAR_ID = 'sidebar';

const PAGES = [
  { page: 'new', icon: 'plus', label: 'New session' },
  { page: 'memories', icon: 'memory', label: 'Memories' },
  { page: 'keys', icon: 'key', label: 'API keys' },
] as const;

function closeOnLink({ target, currentTarget }: MouseEvent<HTMLElement>): void {
  if ((target as Element).closest('a')) currentTarget.togglePopover(false);
}

function signOut(): void {
  navigate({ page: 'new' });
  token.set(null);
}

/** A popover, which the styles keep in view on a wide screen. */
export function Sidebar(): ReactNode {
  const { account, sessions } = useWorkspace();
  const route = useRoute();
  const openId = route.page === 'session' ? route.sessionId : undefined;
  return (
    <nav id={SIDEBAR_ID} className="sidebar" popover="auto" aria-label="Main" onClick={closeOnLink}>
      <div className="brand">
        <img src={logo} alt="" width={24} height={24} /> AgentCore
      </div>
      {PAGES.map(({ page, icon, label }) => (
        <Link key={page} className="nav-item" to={{ page }} aria-current={route.page === page && 'page'}>
          <Icon name={icon} /> {label}
        </Link>
      ))}
      <a className="nav-item" href={`${BASE_PATH}/scalar`} target="_blank">
        <Icon name="book" /> API reference
      </a>

      <h2 className="caption">Sessions</h2>
      <div className="session-list">
        {sessions.data?.map(({ id, name }) => (
          <Link
            key={id}
            className="nav-item"
            to={{ page: 'session', sessionId: id }}
            aria-current={id === openId && 'page'}
          >
            <span className="clipped">{name ?? 'Untitled'}</span>
          </Link>
        ))}
        {sessions.data?.length === 0 && <p className="faint">None yet.</p>}
        <ListState list={sessions} />
      </div>

      <footer>
        <span className="clipped" title={account.email ?? undefined}>
          {account.username ?? account.email}
        </span>
        <ThemeButton />
        <IconButton icon="leave" label="Sign out" onClick={signOut} />
      </footer>
    </nav>
  );
}
