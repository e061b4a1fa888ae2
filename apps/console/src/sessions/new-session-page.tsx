import { type ReactNode, useRef, useState } from 'react';
import { api } from '../api/client.js';
import type { Settings } from '../api/types.js';
import { Composer } from '../chat/composer.js';
import { useSender } from '../chat/use-sender.js';
import { Welcome } from '../chat/welcome.js';
import { navigate } from '../routing/route.js';
import { Page } from '../shell/page.js';
import { useWorkspace } from '../shell/workspace.js';
import { SettingsButton } from './settings-button.js';

/** A session that is made by its first message. */
export function NewSessionPage(): ReactNode {
  const { tools } = useWorkspace();
  const [settings, setSettings] = useState<Settings>({
    system_prompt: null,
    // Any other tool could do lasting harm unasked, so the user has to choose it.
    tools_enabled: tools.filter(({ idempotent, approval }) => idempotent || approval).map(({ name }) => name),
    model: null,
    grounding: 'declared',
    memory: true,
  });
  // If the message fails, the next one goes to the same session.
  const madeId = useRef<string>(undefined);
  const sender = useSender(
    async () => {
      const { id } = await (madeId.current
        ? api.sessions.update(madeId.current, settings)
        : api.sessions.create(settings));
      return (madeId.current = id);
    },
    (sessionId) => navigate({ page: 'session', sessionId }),
  );

  return (
    <Page
      title="New session"
      actions={<SettingsButton settings={settings} onSave={(chosen) => Promise.resolve(setSettings(chosen))} />}
    >
      <div className="scroller">
        <Welcome settings={settings} sender={sender} />
      </div>
      <Composer settings={settings} sender={sender} />
    </Page>
  );
}
