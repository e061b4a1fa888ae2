import { useChat, type UseChatHelpers } from '@ai-sdk/react';
import {
  AgentCore,
  type Approval,
  ChatHistory,
  type ChatMessage,
  type ChatPart,
  type ChatState,
  fetchWithToken,
  PlainWords,
} from 'agentcore/client';
import {
  convertFileListToFileUIParts,
  DefaultChatTransport,
  generateId,
  lastAssistantMessageIsCompleteWithToolCalls,
  type UIMessage,
} from 'ai';
import { type ReactNode, type SubmitEvent, useEffect, useEffectEvent, useState, useSyncExternalStore } from 'react';
import { createRoot } from 'react-dom/client';

type Chat = UseChatHelpers<UIMessage>;

// #region connect
const url = import.meta.env.VITE_AGENTCORE_URL as string;
const signedFetch = fetchWithToken(async () => {
  const { access_token } = (await (await fetch('/chat-token')).json()) as { access_token: string };
  return access_token;
});
const core = new AgentCore({ url, fetch: signedFetch });
const transport = new DefaultChatTransport({ api: `${url}/agents/support/chat`, fetch: signedFetch });
const history = new ChatHistory(core, 'support');
const words = new PlainWords();
// #endregion

function Page(): ReactNode {
  const state = useSyncExternalStore(history.subscribe, () => history.state);
  return (
    <>
      {state.isLoaded && <Support key={state.id} state={state} />}
      {state.error && <p role="alert">{words.error(state.error)}</p>}
    </>
  );
}

function Support({ state }: { state: ChatState }): ReactNode {
  const [problem, setProblem] = useState('');
  const report = (error: unknown): void => setProblem(words.error(error));
  // #region chat
  const chat = useChat({
    id: state.id,
    transport,
    messages: state.messages as UIMessage[],
    resume: true,
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithToolCalls,
    onFinish: () => void history.refresh(),
  });
  const isStreaming = chat.status === 'submitted' || chat.status === 'streaming';

  // A stream shows its own reply. At any other time, and however a stream ends, the server's history is what counts.
  const show = useEffectEvent((stored: ChatMessage[]) => isStreaming || chat.setMessages(stored as UIMessage[]));
  useEffect(() => void show(state.messages), [state.messages]);
  // #endregion

  async function send(form: HTMLFormElement): Promise<void> {
    const field = (name: string): HTMLInputElement => form.elements.namedItem(name) as HTMLInputElement;
    const [id, text] = [generateId(), field('text').value];
    const files = await convertFileListToFileUIParts(field('files').files ?? undefined);
    setProblem('');
    await history.open();
    form.reset();
    await chat.sendMessage({ id, role: 'user', parts: [...files, { type: 'text', text }] });
    await history.refresh();
    if (history.state.messages.some((message) => message.id === id)) return;
    field('text').value ||= text;
    setProblem('That was not sent.');
  }

  async function decide(confirmation: Approval, approved: boolean): Promise<void> {
    setProblem((await history.decide(confirmation, approved)) ? '' : words.text('too-late'));
  }

  function regenerate(): void {
    // From the user's message, since a late reply may have followed its answer.
    void chat.regenerate({ messageId: chat.messages.findLast(({ role }) => role === 'user')?.id });
  }

  const mayRegenerate = state.mode === 'agent' && state.messages.at(-1)?.metadata.author === 'agent';
  return (
    <>
      <div role="log">
        {(chat.messages as ChatMessage[]).map((message) => (
          <article key={message.id} className={message.role}>
            {message.metadata?.author === 'staff' && <b>{message.metadata.author_name ?? 'Our team'}</b>}
            {message.parts.map((part, index) => (
              <Part key={index} part={part} message={message} chat={chat} />
            ))}
          </article>
        ))}
        {state.confirmations.map((confirmation) => {
          const { label, facts } = words.confirmation(confirmation);
          return (
            <p key={confirmation.call_id}>
              {`${label}? ${facts.map((fact) => fact.join(': ')).join(', ')} `}
              <button onClick={() => void decide(confirmation, true).catch(report)}>Yes</button>{' '}
              <button onClick={() => void decide(confirmation, false).catch(report)}>No</button>
            </p>
          );
        })}
      </div>
      {problem && <p role="alert">{problem}</p>}
      <form onSubmit={submitted((form) => send(form).catch(report))}>
        <input name="text" aria-label="Message" placeholder="Find order A-1001" autoComplete="off" required />
        <input name="files" aria-label="Files" type="file" multiple />
        <button disabled={isStreaming}>Send</button>
        {/* chat.stop() would only hang up. */}
        <button
          type="button"
          disabled={!isStreaming && !state.unfinished.length}
          onClick={() => void core.chats.stop('support', state.id).catch(report)}
        >
          Stop
        </button>
        <button type="button" disabled={isStreaming || !mayRegenerate} onClick={regenerate}>
          Regenerate
        </button>
      </form>
    </>
  );
}

function Part({ part, message, chat }: { part: ChatPart; message: ChatMessage; chat: Chat }): ReactNode {
  const { text, url, title, filename, sourceId, toolCallId } = part as Record<string, string>;
  if (part.type === 'text') return <p>{words.cited(text!, message)}</p>;
  if (part.type === 'file') return <a href={url}>{filename ?? 'A file'}</a>;
  if (part.type === 'data-ending') return <small>{words.ending(part)}</small>;
  const source = words.sources(message).find(({ ref }) => ref === sourceId);
  if (source) return <a href={url}>{`[${source.number}] ${title} `}</a>;

  if (part.type === 'tool-pick_date' && part.state === 'input-available') {
    const pick = (form: HTMLFormElement): unknown =>
      chat.addToolOutput({
        tool: 'pick_date',
        toolCallId: toolCallId!,
        output: { day: new FormData(form).get('day') },
      });
    // Not at each change: a year that is being typed is 0002 at first.
    return (
      <form onSubmit={submitted(pick)}>
        <input name="day" type="date" aria-label="Day" min={new Date().toLocaleDateString('en-CA')} required />
        <button>Choose</button>
      </form>
    );
  }
  const call = words.call(part, message);
  return call && <small>{`${call.label}: ${call.text}\n`}</small>;
}

function submitted(handle: (form: HTMLFormElement) => unknown): (event: SubmitEvent<HTMLFormElement>) => void {
  return (event) => {
    event.preventDefault();
    handle(event.currentTarget);
  };
}

createRoot(document.querySelector('main')!).render(<Page />);
