import type { ChatMessage, ChatPart } from 'agentcore/client';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { isForPage } from '../chat/page-tools.js';
import { useWidget } from './context.js';
import { Button, Icon, type IconName } from './controls.js';
import { FileLink } from './file-link.js';
import { citationMark, Markdown } from './markdown.js';
import { Sources } from './sources.js';

const CALL_ICONS: Record<string, IconName> = {
  working: 'spinner',
  yours: 'clock',
  staff: 'clock',
  pending: 'clock',
  done: 'tick',
  declined: 'close',
  denied: 'close',
  cancelled: 'close',
};

/** The agent's message, or staff's. It can be made again if it is given the message that it answers. */
export function Reply({ message, asked }: { message: ChatMessage; asked?: ChatMessage }): VNode {
  const { chat, settings, focusComposer } = useWidget();
  const { words } = settings;
  const { author, author_name, status } = message.metadata;
  const [openSource, setOpenSource] = useState<number>();
  const name = author === 'staff' ? (author_name ?? settings.text('staff')) : settings.text('assistant');
  const toggleSource = (number: number): void => setOpenSource(number === openSource ? undefined : number);
  const regenerate = (): Promise<void> => chat.regenerate(asked!).then(focusComposer);
  const isAnswer = status === 'completed' || status === 'needs_input';

  function show(part: ChatPart): VNode | undefined {
    if (part.type === 'file') return <FileLink part={part} />;
    if (part.type.startsWith('tool-')) return <Call part={part} message={message} />;
    if (part.type === 'data-ending')
      return (
        <p class="note" dir="auto">
          {words.ending(part)}
        </p>
      );
    if (part.type !== 'text') return undefined;
    const text = String(part.text);
    if (author === 'agent')
      return <Markdown text={words.cited(text, message, citationMark)} onCitation={toggleSource} />;
    return (
      <p class="bubble" dir="auto">
        {text}
      </p>
    );
  }

  return (
    <article class={author} aria-label={name} aria-busy={message.parts.at(-1)?.state === 'streaming'}>
      {author === 'staff' && (
        <p class="author">
          <span class="avatar" aria-hidden="true">
            {[...name][0]}
          </span>
          <bdi>{name}</bdi>
        </p>
      )}
      {message.parts.map(show)}
      <Sources message={message} open={openSource} onToggle={toggleSource} />
      {asked && status === 'failed' && <Button label="retry" onPress={regenerate} />}
      {(isAnswer || (asked && status === 'cancelled')) && (
        <div class="actions" aria-live="off">
          {isAnswer &&
            (['up', 'down'] as const).map((rating) => (
              <Button
                icon={rating}
                kind="small"
                label={rating === 'up' ? 'helpful' : 'unhelpful'}
                isPressed={chat.ratingOf(message) === rating}
                onPress={() => chat.rate(message, rating)}
              />
            ))}
          {asked && <Button icon="again" kind="small" label="regenerate" onPress={regenerate} />}
        </div>
      )}
    </article>
  );
}

function Call({ part, message }: { part: ChatPart; message: ChatMessage }): VNode | null {
  const { chat, settings } = useWidget();
  const call = settings.words.call(part, message);
  const id = String(part.toolCallId);
  // Its card says it better.
  if (!call || chat.history.state.confirmations.some(({ call_id }) => call_id === id)) return null;
  const lacksTool = isForPage(part) && !chat.tools.toolOf(part);
  const progress = call.state === 'working' ? chat.live.progress.get(id) : undefined;
  return (
    <>
      <p class={`call ${call.state}`}>
        <Icon name={CALL_ICONS[call.state] ?? 'alert'} />
        <span>
          <b dir="auto">{call.label}</b> <bdi>{lacksTool ? settings.text('no-tool') : (progress ?? call.text)}</bdi>
        </span>
      </p>
      {isForPage(part) && <slot name={id} />}
    </>
  );
}
