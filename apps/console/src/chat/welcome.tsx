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

export function AgentWelcome({ name, endUser }: { name: string; endUser?: string }): ReactNode {
  const agent = useWorkspace().agents.find((candidate) => candidate.name === name);
  return (
    <div className="welcome column">
      <h2>{name}</h2>
      <p className="muted plain">{agent ? agent.description : 'The config file has no such agent.'}</p>
      <div className="notice neutral">
        <Icon name={endUser ? 'eye' : 'tool'} />
        {endUser ? (
          <span>
            You speak as the end user <b>{endUser}</b>, with their memory and budget, and the session is in their list.
            Tools act for real.
          </span>
        ) : (
          <span>Its tools act for real. One that is bound to an end user fails in an account's session.</span>
        )}
      </div>
    </div>
  );
}
