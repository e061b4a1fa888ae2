import type { ChatMessage } from 'agentcore/client';
import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { useWidget } from './context.js';
import { Link } from './controls.js';
import { Markdown } from './markdown.js';

interface Props {
  message: ChatMessage;
  /** The number of the one whose passage is shown. */
  open?: number;
  onToggle: (number: number) => void;
}

export function Sources({ message, open, onToggle }: Props): VNode | null {
  const { settings } = useWidget();
  const sources = settings.words.sources(message);
  const shown = sources.find(({ number }) => number === open);
  if (!sources.length) return null;
  return (
    <>
      <div class="sources" role="group" aria-label={settings.text('sources')}>
        {sources.map(({ number, title }) => (
          <button class="file" aria-expanded={number === open} onClick={() => onToggle(number)}>
            <span class="number">{number}</span>
            <bdi>{title}</bdi>
          </button>
        ))}
      </div>
      {shown && <Passage key={shown.ref} runId={message.metadata.run_id} source={shown} />}
    </>
  );
}

function Passage({ runId, source }: { runId: string; source: { ref: string; title: string; url?: string } }): VNode {
  const { chat, settings } = useWidget();
  const [text, setText] = useState<string>();
  const quote = useRef<HTMLQuoteElement>(null);
  useEffect(() => {
    chat.core.runs.citation(runId, source.ref).then(
      (passage) => setText(passage.text),
      (error: unknown) => setText(settings.words.error(error)),
    );
  }, [chat, settings, runId, source.ref]);
  useEffect(() => {
    quote.current!.scrollIntoView({ block: 'nearest' });
  }, [text]);
  return (
    <blockquote ref={quote} class="card passage" aria-busy={text === undefined}>
      <strong dir="auto">
        <Link href={source.url}>{source.title}</Link>
      </strong>
      {text && <Markdown text={text} />}
    </blockquote>
  );
}
