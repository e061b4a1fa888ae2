import type { ChatTurn, Message } from '#sessions';
import { metadataOf } from '../ai-sdk/encoder.js';
import type { UrlOf } from '../file-urls.js';
import { type AgUiMessage, resultMessage, sectionIdOf } from './encoder.js';

/** A stored run as the messages that its events would have left. */
export async function agUiMessagesOf({ run, opening, joined, events }: ChatTurn, urlOf: UrlOf): Promise<AgUiMessage[]> {
  if (opening?.author === 'staff') {
    const { id, text: content, author, author_name, attachments } = opening;
    const files = attachments?.map((file) => ({ ...file, url: urlOf(file) }));
    return [
      {
        id,
        role: 'assistant',
        content,
        metadata: { ...metadataOf(run), author, author_name: author_name ?? undefined, files },
      },
    ];
  }
  const unread = [...joined];
  const messages = opening ? [userMessage(opening, urlOf)] : [];
  let reply: AgUiMessage | undefined;
  for await (const event of events) {
    if (event.kind === 'section') {
      reply = { id: sectionIdOf(run, event.id), role: 'assistant', metadata: metadataOf(run) };
      messages.push(reply);
    }
    if (event.kind === 'joined') messages.push(...unread.splice(0, 1).map((message) => userMessage(message, urlOf)));
    if (event.kind === 'text') reply!.content = event.text;
    if (event.kind === 'result') messages.push(resultMessage(event.callId, event.result));
    if (event.kind !== 'call') continue;
    const { id, name, input } = event.call;
    reply!.toolCalls = [
      ...(reply!.toolCalls ?? []),
      { id, type: 'function', function: { name, arguments: JSON.stringify(input) } },
    ];
  }
  messages.push(...unread.map((message) => userMessage(message, urlOf)));
  return messages.filter(({ content, toolCalls }) => content !== undefined || toolCalls);
}

function userMessage({ id, text, attachments = [] }: Message, urlOf: UrlOf): AgUiMessage {
  const files = attachments.map((file) => ({
    type: file.media_type.startsWith('image/') ? 'image' : 'document',
    source: { type: 'url', value: urlOf(file), mimeType: file.media_type },
    metadata: { filename: file.name },
  }));
  return { id, role: 'user', content: files.length ? [{ type: 'text', text }, ...files] : text };
}
