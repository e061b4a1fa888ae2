import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Draft } from '../chat/outbox.js';
import { useWidget } from './context.js';
import { Button, Icon } from './controls.js';

interface Props {
  draft: Draft;
  onChange: (draft: Draft) => void;
  onSend: () => void;
}

export function Composer({ draft, onChange, onSend }: Props): VNode {
  const { chat, settings, focusComposer } = useWidget();
  const { mode, unfinished } = chat.history.state;
  const picker = useRef<HTMLInputElement>(null);
  const isEmpty = !draft.text.trim() && !draft.files.length;
  const send = (): void => (isEmpty ? undefined : onSend());

  function attach(event: Event, files: FileList | null | undefined): void {
    if (!files?.length) return;
    event.preventDefault();
    onChange({ ...draft, files: [...draft.files, ...files] });
    picker.current!.value = '';
  }

  function remove(file: File): void {
    onChange({ ...draft, files: draft.files.filter((each) => each !== file) });
    focusComposer();
  }

  return (
    <div
      class="composer"
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => attach(event, event.dataTransfer?.files)}
      // A spreadsheet's cells are copied as text and as a picture.
      onPaste={(event) => event.clipboardData?.getData('text/plain') || attach(event, event.clipboardData?.files)}
    >
      {draft.files.length > 0 && (
        <div class="files">
          {draft.files.map((file) => (
            <span class="file">
              <Icon name="file" />
              <bdi>{file.name}</bdi>
              <Button icon="close" kind="small" label="remove" object={file.name} onPress={() => remove(file)} />
            </span>
          ))}
        </div>
      )}
      <div class="field">
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={(event) => attach(event, event.currentTarget.files)}
        />
        <Button icon="clip" label="attach" onPress={() => picker.current!.click()} />
        <TextBox
          label={settings.text('message')}
          placeholder={settings.text('placeholder')}
          text={draft.text}
          onChange={(text) => onChange({ ...draft, text })}
          onEnter={send}
        />
        {unfinished.length > 0 && mode === 'agent' && (
          <Button icon="stop" kind="outlined" label="stop" onPress={() => chat.stop().then(focusComposer)} />
        )}
        <Button icon="send" kind={isEmpty ? 'idle' : 'primary'} label="send" onPress={send} />
      </div>
    </div>
  );
}

interface TextBoxProps {
  label: string;
  placeholder?: string;
  text: string;
  onChange: (text: string) => void;
  onEnter: () => void;
}

/** It grows with its text. Shift and Enter make a new line. */
export function TextBox({ label, placeholder, text, onChange, onEnter }: TextBoxProps): VNode {
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    const { style } = box.current!;
    style.height = '';
    if (text && box.current!.scrollHeight) style.height = `${box.current!.scrollHeight}px`;
  }, [text]);

  function onKeyDown(event: KeyboardEvent): void {
    // Safari ends an input method's word before it tells of the key, which then has this code.
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    onEnter();
  }

  return (
    <textarea
      ref={box}
      rows={1}
      dir={text ? 'auto' : undefined}
      enterkeyhint="send"
      aria-label={label}
      placeholder={placeholder}
      value={text}
      onInput={({ currentTarget }) => onChange(currentTarget.value)}
      onKeyDown={onKeyDown}
    />
  );
}
