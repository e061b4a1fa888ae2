import { useChat, type UseChatHelpers } from '@ai-sdk/react';
import { AgentCore } from 'agentcore/client';
import {
  DefaultChatTransport,
  getToolName,
  isToolUIPart,
  lastAssistantMessageIsCompleteWithApprovalResponses,
  lastAssistantMessageIsCompleteWithToolCalls,
  type UIMessage,
} from 'ai';
import { type ReactNode, type SubmitEvent, useEffect } from 'react';
import { createRoot } from 'react-dom/client';

type Chat = UseChatHelpers<UIMessage>;

const { url, token } = (await (await fetch('/chat-token')).json()) as { url: string; token: string };
const api = `${url}/agents/support/chat`;
const headers = { Authorization: `Bearer ${token}` };
const transport = new DefaultChatTransport({ api, headers });
const id = sessionStorage.getItem('chat') ?? crypto.randomUUID();
sessionStorage.setItem('chat', id);

async function readHistory(): Promise<UIMessage[]> {
  return (await (await fetch(`${api}/${id}/messages`, { headers })).json()) as UIMessage[];
}

function Support({ history }: { history: UIMessage[] }): ReactNode {
  const chat = useChat({
    id,
    transport,
    messages: history,
    resume: true,
    sendAutomaticallyWhen: (all) =>
      lastAssistantMessageIsCompleteWithToolCalls(all) || lastAssistantMessageIsCompleteWithApprovalResponses(all),
  });
  useLateReplies(chat);
  useRestartedReplies(chat);
  const isBusy = chat.status === 'submitted' || chat.status === 'streaming';

  function send(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = event.currentTarget;
    const field = (name: string): HTMLInputElement => form.elements.namedItem(name) as HTMLInputElement;
    // A copy, since resetting the form empties its own list.
    const files = new DataTransfer();
    for (const file of Array.from(field('files').files ?? [])) files.items.add(file);
    void chat.sendMessage({ text: field('text').value, files: files.files });
    form.reset();
  }

  return (
    <>
      <div role="log">
        {chat.messages.map((message) => (
          <article key={message.id} className={message.role}>
            {message.parts.map((part, index) => (
              <Part key={index} part={part} chat={chat} />
            ))}
          </article>
        ))}
      </div>
      {chat.error && <p role="alert">{chat.error.message}</p>}
      <form onSubmit={send}>
        <input name="text" aria-label="Message" placeholder="Find order A-1001" autoComplete="off" required />
        <input name="files" aria-label="Files" type="file" multiple />
        <button disabled={isBusy}>Send</button>
        {/* chat.stop() would only hang up. */}
        <button
          type="button"
          disabled={!isBusy}
          onClick={() => void fetch(`${api}/${id}/stop`, { method: 'POST', headers })}
        >
          Stop
        </button>
        <button type="button" disabled={isBusy || !chat.messages.length} onClick={() => void chat.regenerate()}>
          Regenerate
        </button>
      </form>
    </>
  );
}

function Part({ part, chat }: { part: UIMessage['parts'][number]; chat: Chat }): ReactNode {
  if (part.type === 'text') return <p>{part.text}</p>;
  if (part.type === 'source-url') return <a href={part.url}>{part.title}</a>;
  if (part.type === 'source-document') return <cite>{part.title}</cite>;
  if (part.type === 'file')
    return part.mediaType.startsWith('image/') ? <img src={part.url} alt={part.filename} /> : <p>{part.filename}</p>;
  if (!isToolUIPart(part)) return null;

  const tool = getToolName(part);
  if (tool === 'pick_date' && part.state === 'input-available') {
    const pick = (day: string): unknown => chat.addToolOutput({ tool, toolCallId: part.toolCallId, output: { day } });
    return <input type="date" aria-label="Day" onChange={({ target }) => pick(target.value)} />;
  }
  if (part.state !== 'approval-requested')
    return (
      <p>
        <small>{`${tool}: ${part.state}`}</small>
      </p>
    );
  const decide = (approved: boolean): unknown => chat.addToolApprovalResponse({ id: part.approval.id, approved });
  return (
    <p>
      {`${tool} ${JSON.stringify(part.input)}? `}
      <button onClick={() => decide(true)}>Yes</button> <button onClick={() => decide(false)}>No</button>
    </p>
  );
}

/** Drops the text of a reply that the model had to start again, and follows the new one. */
function useRestartedReplies({ error, clearError, resumeStream, setMessages }: Chat): void {
  useEffect(() => {
    if (!error?.message.includes('text_voided')) return;
    const catchUp = async (): Promise<void> => {
      clearError();
      setMessages(await readHistory());
      await resumeStream();
      // The run may have ended just before that, and left nothing to resume.
      setMessages(await readHistory());
    };
    catchUp().catch(console.error);
  }, [error, clearError, resumeStream, setMessages]);
}

/** Shows the reply that comes by itself once staff have decided a refund. */
function useLateReplies({ messages, setMessages }: Chat): void {
  const sessionId = (messages.find(({ role }) => role === 'assistant')?.metadata as { session_id?: string } | undefined)
    ?.session_id;
  useEffect(() => {
    if (!sessionId) return;
    const leaving = new AbortController();
    const follow = async (): Promise<void> => {
      for await (const { event, data } of new AgentCore({ url, token, signal: leaving.signal }).sessions.events(
        sessionId,
      )) {
        if (event === 'run' && data.trigger === 'result' && data.status === 'completed')
          setMessages(await readHistory());
      }
    };
    follow().catch((error: unknown) => leaving.signal.aborted || console.error(error));
    return (): void => leaving.abort();
  }, [sessionId, setMessages]);
}

createRoot(document.querySelector('main')!).render(<Support history={await readHistory()} />);
