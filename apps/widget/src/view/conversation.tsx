import type { Approval } from 'agentcore/client';
import type { RefObject, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Unsent } from '../chat/outbox.js';
import { useWidget } from './context.js';
import { Button } from './controls.js';
import { Reply } from './reply.js';
import { UnsentMessage, UserMessage } from './user-message.js';

/** Within this of the end, the reader is following the conversation. */
const NEAR_END_PIXELS = 40;

interface Props {
  onSuggestion: (text: string) => void;
  onTakeBack: (message: Unsent) => void;
}

export function Conversation({ onSuggestion, onTakeBack }: Props): VNode {
  const { chat, settings } = useWidget();
  const { messages, outbox } = chat;
  const { mode, unfinished, confirmations, signIns } = chat.history.state;
  const scroller = useStickToEnd(outbox.messages.at(-1)?.id);

  // An edit drops all that follows it, and what staff wrote is not the customer's to drop.
  const firstEditable =
    mode === 'human' ? Infinity : messages.findLastIndex(({ metadata }) => metadata.author === 'staff') + 1;
  const asked = messages.findLastIndex(({ role }) => role === 'user');
  const toRegenerate = asked >= firstEditable && !unfinished.length ? messages[asked] : undefined;
  const isWriting = messages.some(({ parts }) => parts.at(-1)?.state === 'streaming');
  const isThinking = mode === 'agent' && !isWriting && ['queued', 'running'].includes(unfinished[0]?.status ?? '');
  const isEmpty = !messages.length && !outbox.messages.length && !chat.isLoading;

  return (
    <div ref={scroller} class="scroller" role="log" aria-label={settings.text('conversation')} tabIndex={0}>
      <div class="messages">
        <p class="greeting" dir="auto">
          {settings.text('greeting')}
        </p>
        {isEmpty && (
          <div class="suggestions">
            {settings.suggestions.map((text) => (
              <Button onPress={() => onSuggestion(text)}>
                <bdi>{text}</bdi>
              </Button>
            ))}
          </div>
        )}
        {messages.map((message, index) =>
          message.role === 'user' ? (
            <UserMessage key={message.id} message={message} isEditable={index >= firstEditable} />
          ) : (
            <Reply key={message.id} message={message} asked={message === messages.at(-1) ? toRegenerate : undefined} />
          ),
        )}
        {confirmations.map((confirmation) => (
          <Confirmation key={confirmation.call_id} confirmation={confirmation} />
        ))}
        {signIns.map(({ connection, url }) => (
          <div key={connection} class="card">
            <p dir="auto">{settings.text('needs-sign-in')}</p>
            <div class="choices">
              {/* The sign-in may be abandoned, so the button does not wait for it. */}
              <Button kind="primary" onPress={() => void chat.connectAt(url)}>
                {settings.words.signIn(connection)}
              </Button>
            </div>
          </div>
        ))}
        {outbox.messages.map((message) => (
          <UnsentMessage key={message.id} message={message} onTakeBack={() => onTakeBack(message)} />
        ))}
        {(isThinking || chat.isLoading) && (
          <div class="thinking" role="img" aria-label={settings.text('thinking')}>
            <i />
            <i />
            <i />
          </div>
        )}
      </div>
    </div>
  );
}

function Confirmation({ confirmation }: { confirmation: Approval }): VNode {
  const { chat, settings, focusComposer } = useWidget();
  const { label, facts } = settings.words.confirmation(confirmation);
  const decide = (approved: boolean): Promise<void> => chat.decide(confirmation, approved).then(focusComposer);
  return (
    <div class="card" role="group" aria-label={`${settings.text('confirm')}: ${label}`}>
      <small>{settings.text('confirm')}</small>
      <strong dir="auto">{label}</strong>
      <dl>
        {facts.map(([name, value]) => (
          <>
            <dt>{name}</dt>
            <dd>
              <bdi>{value}</bdi>
            </dd>
          </>
        ))}
      </dl>
      <div class="choices">
        <Button kind="primary" onPress={() => decide(true)}>
          {settings.words.text('yes')}
        </Button>
        <Button onPress={() => decide(false)}>{settings.words.text('no')}</Button>
      </div>
    </div>
  );
}

/** Keeps the end in view, unless the reader has scrolled up. A message of their own brings them back. */
function useStickToEnd(lastSent: string | undefined): RefObject<HTMLDivElement | null> {
  const scroller = useRef<HTMLDivElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (lastSent) isAtEnd.current = true;
  }, [lastSent]);
  useLayoutEffect(() => {
    const box = scroller.current!;
    let lastTop = 0;
    box.onscroll = () => {
      const isNear = box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_END_PIXELS;
      if (isNear || box.scrollTop < lastTop) isAtEnd.current = isNear;
      lastTop = box.scrollTop;
    };
    const observer = new ResizeObserver(() => isAtEnd.current && box.scrollTo({ top: box.scrollHeight }));
    observer.observe(box);
    observer.observe(box.firstElementChild!);
    return () => observer.disconnect();
  }, []);
  return scroller;
}
