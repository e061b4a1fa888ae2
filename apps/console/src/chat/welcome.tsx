import './welcome.css';
import type { ReactNode } from 'react';
import type { Settings } from '../api/types.js';
import { useWorkspace } from '../shell/workspace.js';
import { Icon } from '../ui/icon.js';
import { Suggestions } from './suggestions.js';
import type { Sender } from './use-sender.js';

export function Welcome({ settings, sender }: { settings: Settings; sender: Sender }): ReactNode {
  const { account, isOffline } = useWorkspace();
  return (
    <div className="welcome column">
      <h2>What shall we try{account.username && `, ${account.username}`}?</h2>
      <p className="muted">Each message becomes a run, with a trace of every step and a receipt for every value.</p>
      <Suggestions className="tiles" settings={settings} sender={sender} />
      {isOffline && (
        <div className="notice neutral">
          <Icon name="model" />
          <span>
            <b>The offline model is answering.</b> It follows a few rules for arithmetic, the time and memory, with the
            real tools. For a real model, put <code>OPENAI_API_KEY</code> or <code>OPENAI_BASE_URL</code> in{' '}
            <code>.env</code> and restart.
          </span>
        </div>
      )}
    </div>
  );
}
