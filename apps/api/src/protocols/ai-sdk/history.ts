// A stored run as the AI SDK's `UIMessage`s: what its stream would have left on the page.
import type { Attachment, ReplyEvent, ShownResult } from '#runs';
import type { ChatTurn, Message } from '#sessions';
import type { UrlOf } from '../file-urls.js';
import { metadataOf, sourceOf } from './encoder.js';

type Part = { type: string } & Record<string, unknown>;

export interface UiMessage {
  id: string;
  role: 'user' | 'assistant';
  parts: Part[];
  metadata?: object;
}

export async function uiMessagesOf({ run, opening, events }: ChatTurn, urlOf: UrlOf): Promise<UiMessage[]> {
  const messages: UiMessage[] = [];
  if (opening) messages.push({ id: opening.id, role: 'user', parts: userParts(opening, urlOf) });
  const parts = await replyParts(events, urlOf);
  if (parts.length)
    messages.push({ id: run.id, role: 'assistant', parts, metadata: { ...metadataOf(run), status: run.status } });
  return messages;
}

function userParts({ text, attachments = [] }: Message, urlOf: UrlOf): Part[] {
  const files = attachments.map((file) => filePart(file, urlOf));
  return text ? [...files, { type: 'text', text }] : files;
}

function filePart(file: Attachment, urlOf: UrlOf): Part {
  return { type: 'file', mediaType: file.media_type, filename: file.name, url: urlOf(file) };
}

async function replyParts(events: AsyncIterable<ReplyEvent>, urlOf: UrlOf): Promise<Part[]> {
  const parts: Part[] = [];
  const calls = new Map<string, Part>();
  for await (const event of events) {
    if (event.kind === 'section') parts.push({ type: 'step-start' });
    // A stored reply comes in one piece.
    if (event.kind === 'text') parts.push({ type: 'text', text: event.text, state: 'done' });
    if (event.kind === 'file') parts.push(filePart(event.file, urlOf));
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
  return parts;
}

function resultFields(id: string, result: ShownResult): object {
  if ('declined' in result) return { state: 'output-denied', approval: { id, approved: false } };
  return 'error' in result
    ? { state: 'output-error', errorText: result.error }
    : { state: 'output-available', output: result.output };
}
