import './composer.css';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import type { Settings } from '../api/types.js';
import { useStored, without } from '../api/use-stored.js';
import { useWorkspace } from '../shell/workspace.js';
import { FileButton } from '../ui/file-button.js';
import { Form } from '../ui/form.js';
import { formatCount } from '../ui/format.js';
import { Icon, IconButton } from '../ui/icon.js';
import { Failure } from '../ui/states.js';
import { useMedia } from '../ui/use-media.js';
import { Suggestions } from './suggestions.js';
import type { Sender } from './use-sender.js';

interface Props {
  /** What has been typed is kept under it. */
  draftName: string;
  /** Unset for an agent, which has its own. */
  settings?: Settings;
  sender: Sender;
  hasHistory?: boolean;
  isAnswering?: boolean;
  stop?: ReactNode;
}

export function Composer({ draftName, settings, sender, hasHistory, isAnswering, stop }: Props): ReactNode {
  const { models, isOffline } = useWorkspace();
  const [text, changeText] = useStored(`message.${draftName}`, '');
  const [files, setFiles] = useState<File[]>([]);
  // On a phone, the focus would raise the keyboard over the page.
  const hasMouse = useMedia('(pointer: fine)');
  const model = isOffline ? 'Offline model' : (settings?.model ?? models.find((model) => model.default)?.name);

  const drop = (...gone: File[]): void => setFiles((now) => now.filter((file) => !gone.includes(file)));
  const submit = (): void => {
    if (!text.trim()) return;
    sender.send(text, files, () => {
      changeText(without(text));
      drop(...files);
    });
  };
  const sendOnEnter = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    submit();
  };

  return (
    <div className="composer column">
      {isOffline && hasHistory && settings && <Suggestions className="chips" settings={settings} sender={sender} />}
      <Failure error={sender.error} />
      <Form onSubmit={submit}>
        {files.length > 0 && (
          <div className="attachments">
            {files.map((file, index) => (
              <button
                key={index}
                type="button"
                className="tag"
                aria-label={`Remove ${file.name}`}
                onClick={() => drop(file)}
              >
                <span className="clipped">{file.name}</span> <Icon name="close" />
              </button>
            ))}
          </div>
        )}
        <textarea
          aria-label="Message"
          placeholder={isAnswering ? "Answer the agent's question…" : 'Send a message…'}
          rows={1}
          autoFocus={hasMouse}
          value={text}
          onChange={({ target }) => changeText(() => target.value)}
          onKeyDown={sendOnEnter}
        />
        <footer>
          <FileButton
            className="icon-button"
            aria-label="Attach files"
            title="Attach files"
            onChoose={(chosen) => setFiles((now) => [...now, ...chosen])}
          >
            <Icon name="clip" />
          </FileButton>
          <span className="clipped faint">
            {settings &&
              `${model} · ${formatCount(settings.tools_enabled.length, 'tool')} · grounding ${settings.grounding}`}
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
