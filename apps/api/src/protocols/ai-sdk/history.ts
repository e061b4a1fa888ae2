// A stored run as the AI SDK's `UIMessage`s: what its stream would have left on the page.
import { type Attachment, type ReplyEvent, type ShownResult, statusBodyOf } from '#runs';
import { type ChatTurn, type Message, showMessage } from '#sessions';
import type { UrlOf } from '../file-urls.js';
import { metadataOf, replyIdOf, signInPartOf, sourceOf } from './encoder.js';
import type { UiMessage } from './ui-message.js';

type Part = UiMessage['parts'][number];

export async function uiMessagesOf({ run, opening, joined, events }: ChatTurn, urlOf: UrlOf): Promise<UiMessage[]> {
  const ofTurn = { ...metadataOf(run), turn: run.turn, replaces_from: run.replaces_from ?? undefined };
  const said = (message: Message): UiMessage => {
    const { id, role, author, author_name } = showMessage(message);
    return { id, role, parts: userParts(message, urlOf), metadata: { ...ofTurn, author, author_name } };
  };
  const messages = opening ? [said(opening)] : [];
  if (run.trigger === 'staff') return messages;

  const metadata = {
    ...ofTurn,
    author: 'agent',
    status: run.status,
    step_count: run.step_count,
    rating: run.is_rated_by_customer ? run.feedback?.rating : undefined,
  } as const;
  const replies = await replyParts(events, urlOf);
  // So that a page can say why there is no more.
  if (run.status === 'failed' || run.status === 'cancelled')
    replies.at(-1)!.push({ type: 'data-ending', data: { status: run.status, code: statusBodyOf(run).error?.code } });
  for (let place = 0; place <= joined.length; place += 1) {
    const parts = replies[place];
    if (place) messages.push(said(joined[place - 1]!));
    if (parts?.length) messages.push({ id: replyIdOf(run, place), role: 'assistant', parts, metadata });
  }
  return messages;
}

function userParts({ text, attachments = [] }: Message, urlOf: UrlOf): Part[] {
  const files = attachments.map((file) => filePart(file, urlOf));
  return text ? [...files, { type: 'text', text }] : files;
}

function filePart(file: Attachment, urlOf: UrlOf): Part {
  return { type: 'file', mediaType: file.media_type, filename: file.name, url: urlOf(file) };
}

/** One list, and one more for each message that the run has read. */
async function replyParts(events: AsyncIterable<ReplyEvent>, urlOf: UrlOf): Promise<Part[][]> {
  let parts: Part[] = [];
  const replies = [parts];
  const calls = new Map<string, Part>();
  for await (const event of events) {
    if (event.kind === 'joined') replies.push((parts = []));
    if (event.kind === 'section') parts.push({ type: 'step-start' });
    // A stored reply comes in one piece.
    if (event.kind === 'text') parts.push({ type: 'text', text: event.text, state: 'done' });
    if (event.kind === 'file') parts.push(filePart(event.file, urlOf));
    if (event.kind === 'sign_in') parts.push(signInPartOf(event));
    if (event.kind === 'source') parts.push(sourceOf(event.citation));
    if (event.kind === 'result') Object.assign(calls.get(event.callId)!, resultFields(event.callId, event.result));
    if (event.kind !== 'call') continue;
    const { id, name, input, asks } = event.call;
    const state =
      asks === 'confirmation' ? { state: 'approval-requested', approval: { id } } : { state: 'input-available' };
    const part = { type: `tool-${name}`, toolCallId: id, input, providerExecuted: asks !== 'result', ...state };
    if (calls.has(id)) parts.splice(parts.indexOf(calls.get(id)!), 1);
    calls.set(id, part);
    parts.push(part);
  }
  return replies;
}

function resultFields(id: string, result: ShownResult): object {
  if ('declined' in result) return { state: 'output-denied', approval: { id, approved: false } };
  return 'error' in result
    ? { state: 'output-error', errorText: result.error }
    : { state: 'output-available', output: result.output };
}
