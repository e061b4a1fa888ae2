import type { ChatMessage } from 'agentcore/client';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Unsent } from '../chat/outbox.js';
import { TextBox } from './composer.js';
import { useWidget } from './context.js';
import { Button, Icon } from './controls.js';
import { FileLink } from './file-link.js';

export function UserMessage({ message, isEditable }: { message: ChatMessage; isEditable: boolean }): VNode {
  const { settings } = useWidget();
  const [isEditing, setIsEditing] = useState(false);
  const text = message.parts.find(({ type }) => type === 'text')?.text as string | undefined;
  return (
    <article class="own" aria-label={settings.text('you')}>
      {message.parts.map((part) => part.type === 'file' && <FileLink part={part} />)}
      {isEditing && isEditable ? (
        <Editor message={message} before={text ?? ''} onEnd={() => setIsEditing(false)} />
      ) : (
        text && (
          <div class="line">
            {isEditable && <Button icon="edit" kind="small quiet" label="edit" onPress={() => setIsEditing(true)} />}
            <p class="bubble" dir="auto">
              {text}
            </p>
          </div>
        )
      )}
    </article>
  );
}

function Editor({ message, before, onEnd }: { message: ChatMessage; before: string; onEnd: () => void }): VNode {
  const { chat, settings, focusComposer } = useWidget();
  const [text, setText] = useState(before);
  const editor = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => editor.current!.querySelector('textarea')!.focus(), []);

  function end(event?: Event): void {
    event?.preventDefault();
    onEnd();
    focusComposer();
  }

  async function save(): Promise<void> {
    if (text.trim() && (await chat.edit(message, text.trim()))) end();
  }

  return (
    <div ref={editor} class="card editor" onKeyDown={(event) => event.key === 'Escape' && end(event)}>
      <TextBox label={settings.text('edit')} text={text} onChange={setText} onEnter={() => void save()} />
      <div class="choices">
        <Button kind="primary" label="save" onPress={save} />
        <Button label="cancel" onPress={end} />
      </div>
    </div>
  );
}

export function UnsentMessage({ message, onTakeBack }: { message: Unsent; onTakeBack: () => void }): VNode {
  const { chat, settings, focusComposer } = useWidget();
  const { text, files, failure } = message;
  const isUnreadable = failure?.error instanceof DOMException;

  function retry(): void {
    chat.outbox.send(message);
    focusComposer();
  }

  return (
    <article class="own" aria-label={settings.text('you')}>
      {files.map(({ name }) => (
        <span class="file">
          <Icon name={failure ? 'file' : 'spinner'} />
          <bdi>{name}</bdi>
        </span>
      ))}
      {text && (
        <p class="bubble" dir="auto">
          {text}
        </p>
      )}
      {failure ? (
        <>
          <p class="note wrong" dir="auto" role="alert">
            {settings.text('not-sent')}{' '}
            {isUnreadable ? settings.text('unreadable') : settings.words.error(failure.error)}
          </p>
          <div class="choices">
            <Button label="retry" onPress={retry} />
            <Button label="take-back" onPress={onTakeBack} />
          </div>
        </>
      ) : (
        <p class="note sending">{settings.text('sending')}</p>
      )}
    </article>
  );
}
