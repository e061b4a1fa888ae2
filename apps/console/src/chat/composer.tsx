import './composer.css';
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef } from 'react';
import { useSlot } from '../api/use-stored.js';
import { FileButton } from '../ui/file-button.js';
import { Form } from '../ui/form.js';
import { Icon, IconButton } from '../ui/icon.js';
import { Failure } from '../ui/states.js';
import { useMedia } from '../ui/use-media.js';
import { DraftFiles } from './draft-files.js';
import type { Sender } from './use-sender.js';

interface Props {
  sender: Sender;
  label?: string;
  placeholder?: string;
  /** Whether files may go without words. */
  takesFilesAlone?: boolean;
  /** A line beside the paper clip. */
  hint?: string;
  stop?: ReactNode;
  /** Shown above it. */
  children?: ReactNode;
}

export function Composer(props: Props): ReactNode {
  const { sender, label = 'Message', placeholder = 'Send a message…', takesFilesAlone, hint, stop, children } = props;
  const { draft } = sender;
  const text = useSlot(draft.text);
  const fileCount = useSlot(draft.chosen).length + useSlot(draft.uploaded).length;
  const { isBusy, error } = useSlot(draft.sending);
  const isSendable = Boolean(text.trim() || (takesFilesAlone && fileCount));
  // On a phone, the focus would raise the keyboard over the page.
  const hasMouse = useMedia('(pointer: fine)');
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    const textarea = field.current as HTMLTextAreaElement;
    textarea.setSelectionRange(textarea.value.length, textarea.value.length);
    // It may appear while somebody types elsewhere, such as a private note, which must not go on in a reply.
    if (hasMouse && !document.activeElement?.matches('input, textarea')) textarea.focus();
  }, [hasMouse]);

  const submit = (): void => void (isSendable && sender.send());
  const sendOnEnter = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    submit();
  };
  const type = (typed: string): void => {
    draft.text.change(() => typed);
    // Whoever clears a message has given it up. The same words later are a new one.
    if (!typed && !isBusy) draft.attempt.change(() => null);
  };

  return (
    <div className="composer column">
      {children}
      <Failure error={error} />
      <Form onSubmit={submit}>
        <DraftFiles draft={draft} />
        <textarea
          ref={field}
          aria-label={label}
          placeholder={placeholder}
          dir="auto"
          rows={1}
          value={text}
          onChange={({ target }) => type(target.value)}
          onKeyDown={sendOnEnter}
        />
        <footer>
          <FileButton
            className="icon-button"
            aria-label="Attach files"
            title="Attach files"
            onChoose={(chosen) => draft.chosen.change((now) => [...now, ...chosen])}
          >
            <Icon name="clip" />
          </FileButton>
          <span className="clipped faint">{hint}</span>
          {stop}
          <IconButton
            type="submit"
            className="button primary send"
            icon="send"
            label="Send"
            disabled={!isSendable || isBusy}
          />
        </footer>
      </Form>
    </div>
  );
}
