import type { ReactNode } from 'react';
import { useCustomer } from '../desk/use-customer.js';
import { Link } from '../routing/link.js';
import { changeQuery } from '../routing/route.js';
import { Icon } from '../ui/icon.js';
import { useSession } from './open-session.js';
import { END_USER_VIEW } from './viewers.js';

/** Whose conversation an agent's session is. */
export function SessionAbout({ canSwitchView }: { canSwitchView: boolean }): ReactNode {
  const { session, isEndUser } = useSession();
  const { agent, end_user, tenant } = session;
  const customer = useCustomer(session);
  if (agent === null) return null;
  return (
    <div className="session-about">
      <Link className="tag" to={{ page: 'agents', id: agent }}>
        <Icon name="model" /> <span className="clipped">{agent}</span>
      </Link>
      {end_user !== null && (
        <Link
          className="tag"
          to={{ page: 'conversations', query: { end_user, tenant } }}
          title={customer.details || end_user}
        >
          <Icon name="person" /> <bdi className="clipped">{customer.name}</bdi>
        </Link>
      )}
      {tenant && (
        <Link className="tag" to={{ page: 'conversations', query: { tenant } }}>
          <Icon name="building" /> <bdi className="clipped">{tenant}</bdi>
        </Link>
      )}
      {canSwitchView && (
        <button
          type="button"
          className="button quiet"
          aria-pressed={isEndUser}
          onClick={() => changeQuery({ view: isEndUser ? undefined : END_USER_VIEW })}
        >
          <Icon name="eye" /> End user's view
        </button>
      )}
    </div>
  );
}
