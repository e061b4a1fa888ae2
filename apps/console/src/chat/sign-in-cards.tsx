import { signIn } from 'agentcore/client';
import { type ReactNode, useCallback, useState } from 'react';
import { api } from '../api/client.js';
import { useLoad, usePolling } from '../api/use-load.js';
import { useSession } from '../sessions/open-session.js';
import { Icon } from '../ui/icon.js';
import { Failure } from '../ui/states.js';

/** The connections that this conversation's calls wait for, if it is the viewer's own. */
export function SignInCards(): ReactNode {
  const { client, session } = useSession();
  const sessionId = session.id;
  // A session's token, with which an account sees its end user's view, can connect nothing.
  const owner = session.read_only ? client : api;
  const { data, reload } = useLoad(useCallback(() => owner.sessions.signIns(sessionId), [owner, sessionId]));
  const [error, setError] = useState<Error>();
  usePolling(reload);
  const connect = (connection: string): void => {
    setError(undefined);
    const link = owner.connections.start(connection, { popup: true }).then(({ url }) => url);
    signIn(owner, link).then(reload, setError);
  };
  return data?.items.map(({ connection }) => (
    <div key={connection} className="sign-in-card card">
      <p>To go on, the agent needs to use your account at {connection}.</p>
      <button type="button" className="button primary" onClick={() => connect(connection)}>
        <Icon name="key" /> Sign in to {connection}
      </button>
      <Failure error={error} />
    </div>
  ));
}
