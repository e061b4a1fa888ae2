import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Draft, Unsent } from '../chat/outbox.js';
import { Composer } from './composer.js';
import { useWidget } from './context.js';
import { Button } from './controls.js';
import { Conversation } from './conversation.js';

export function Panel({ onClose }: { onClose?: () => void }): VNode {
  const { chat, settings, focusComposer } = useWidget();
  const { mode, messages, error } = chat.history.state;
  const keptDraft = (): Draft => ({ text: chat.draft?.get() ?? '', files: [] });
  const [draft, setDraft] = useState(keptDraft);
  const [writer, setWriter] = useState(chat.userId);
  if (writer !== chat.userId) {
    setWriter(chat.userId);
    // What was typed before the first token came is this user's.
    const hasBegun = writer === undefined && (draft.text || draft.files.length);
    change(hasBegun ? draft : keptDraft());
  }

  function change(next: Draft): void {
    chat.draft?.set(next.text);
    setDraft(next);
  }

  function send(text: string, left = ''): void {
    chat.send({ text, files: draft.files });
    change({ text: left, files: [] });
    focusComposer();
  }

  function takeBack(message: Unsent): void {
    chat.outbox.remove(message);
    change({ text: [message.text, draft.text].join('\n').trim(), files: [...message.files, ...draft.files] });
    focusComposer();
  }

  const { problem = error && { error } } = chat;
  return (
    <>
      <div class="header">
        <div class="heading">
          <h2>{settings.text('title')}</h2>
          <p role="status">{settings.text(mode === 'human' ? 'with-staff' : 'assistant')}</p>
        </div>
        {messages.length > 0 && mode === 'agent' && (
          <Button icon="plus" label="new-chat" onPress={() => chat.startOver().then(focusComposer)} />
        )}
        {onClose && <Button icon="close" label="close" onPress={onClose} />}
      </div>
      <Conversation onSuggestion={(text) => send(text, draft.text)} onTakeBack={takeBack} />
      {problem && (
        <p class="problem" dir="auto" role="alert">
          {problem === 'too-late' ? settings.words.text(problem) : settings.words.error(problem.error)}
        </p>
      )}
      <Composer draft={draft} onChange={change} onSend={() => send(draft.text.trim())} />
    </>
  );
}
