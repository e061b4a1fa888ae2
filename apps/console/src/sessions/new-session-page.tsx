import { type ReactNode, useMemo } from 'react';
import { api } from '../api/client.js';
import type { Settings, Tool } from '../api/types.js';
import { useStored } from '../api/use-stored.js';
import { Composer } from '../chat/composer.js';
import { PlainComposer } from '../chat/plain-composer.js';
import { AgentWelcome, Welcome } from '../chat/welcome.js';
import { useQuery } from '../routing/route.js';
import { Page } from '../shell/page.js';
import { useWorkspace } from '../shell/workspace.js';
import { SettingsButton } from './settings-button.js';
import { useFirstSender } from './use-first-sender.js';
import { asEndUser, END_USER_VIEW } from './viewers.js';

/** A session that is made by its first message. */
export function NewSessionPage(): ReactNode {
  const { agent, end_user } = useQuery();
  return agent ? <NewAgentSession name={agent} endUser={end_user} /> : <NewPlainSession />;
}

function defaultsWith(tools: Tool[]): Settings {
  return {
    system_prompt: null,
    // Any other tool could do lasting harm unasked, so the user has to choose it.
    tools_enabled: tools.filter(({ idempotent, approval }) => idempotent || approval).map(({ name }) => name),
    model: null,
    grounding: 'declared',
    memory: true,
  };
}

function NewPlainSession(): ReactNode {
  const { tools } = useWorkspace();
  const [chosen, choose] = useStored<Settings | null>('settings', null);
  const settings = chosen ?? defaultsWith(tools);
  const sender = useFirstSender({ draftName: 'new', client: api, settings, onSent: () => choose(() => null) });
  return (
    <Page
      title="New session"
      actions={<SettingsButton settings={settings} onSave={(after) => Promise.resolve(choose(() => after))} />}
    >
      <div className="scroller">
        <Welcome settings={settings} sender={sender} />
      </div>
      <PlainComposer settings={settings} sender={sender} />
    </Page>
  );
}

function NewAgentSession({ name, endUser }: { name: string; endUser?: string }): ReactNode {
  const { account } = useWorkspace();
  const client = useMemo(() => (endUser ? asEndUser(endUser) : api), [endUser]);
  const sender = useFirstSender({
    draftName: `agent.${name}.${endUser ?? ''}`,
    client,
    agent: name,
    notes: { tried_by: endUser && account.id },
    query: { view: endUser && END_USER_VIEW },
  });
  return (
    <Page title={`Try ${name}`}>
      <div className="scroller">
        <AgentWelcome name={name} endUser={endUser} />
      </div>
      <Composer sender={sender} />
    </Page>
  );
}
