import './composer.css';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import type { Settings } from '../api/types.js';
import { useWorkspace } from '../shell/workspace.js';
import { Form } from '../ui/form.js';
import { formatCount } from '../ui/format.js';
import { IconButton } from '../ui/icon.js';
import { Failure } from '../ui/states.js';
import { useMedia } from '../ui/use-media.js';
import { Suggestions } from './suggestions.js';
import type { Sender } from './use-sender.js';

interface Props {
  settings: Settings;
  sender: Sender;
  hasHistory?: boolean;
  isAnswering?: boolean;
  stop?: ReactNode;
}

export function Composer({ settings, sender, hasHistory, isAnswering, stop }: Props): ReactNode {
  const { models, isOffline } = useWorkspace();
  const [text, setText] = useState('');
  // On a phone, the focus would raise the keyboard over the page.
  const hasMouse = useMedia('(pointer: fine)');
  const model = isOffline ? 'Offline model' : (settings.model ?? models.find((model) => model.default)?.name);

  const submit = (): void => {
    // What was typed while the message was on its way stays.
    if (text.trim()) sender.send(text, () => setText((now) => (now.startsWith(text) ? now.slice(text.length) : now)));
  };
  const sendOnEnter = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    submit();
  };

  return (
    <div className="composer column">
      {isOffline && hasHistory && <Suggestions className="chips" settings={settings} sender={sender} />}
      <Failure error={sender.error} />
      <Form onSubmit={submit}>
        <textarea
          aria-label="Message"
          placeholder={isAnswering ? "Answer the agent's question…" : 'Send a message…'}
          rows={1}
          autoFocus={hasMouse}
          value={text}
          onChange={({ target }) => setText(target.value)}
          onKeyDown={sendOnEnter}
        />
        <footer>
          <span className="clipped faint">
            {model} · {formatCount(settings.tools_enabled.length, 'tool')} · grounding {settings.grounding}
          </span>
          {stop}
          <IconButton
            type="submit"
            className="button primary send"
            icon="send"
            label="Send"
            disabled={!text.trim() || sender.isBusy}
          />
        </footer>
      </Form>
    </div>
  );
}
