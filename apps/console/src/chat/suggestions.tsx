import type { ReactNode } from 'react';
import type { Settings } from '../api/types.js';
import type { Sender } from './use-sender.js';

// The offline model has a rule for each of these.
const SUGGESTIONS = [
  { tool: 'calculator', message: 'What is 15% of 3,787,000?' },
  { tool: 'get_current_datetime', message: 'What time is it in Asia/Tokyo?' },
  { tool: 'remember_fact', message: 'Remember that my locker is B-4417' },
  { tool: 'search_memory', message: 'What is my locker?' },
];

interface Props {
  className: 'tiles' | 'chips';
  settings: Settings;
  sender: Sender;
}

/** Messages that the session has the tools to answer. */
export function Suggestions({ className, settings, sender }: Props): ReactNode {
  const usable = SUGGESTIONS.filter(({ tool }) => settings.tools_enabled.includes(tool));
  return (
    <div className={className} role="group" aria-label="Suggested messages">
      {usable.map(({ tool, message }) => (
        <button key={tool} type="button" onClick={() => sender.send(message)}>
          {message}
          {className === 'tiles' && <code>{tool}</code>}
        </button>
      ))}
    </div>
  );
}
