// A reply's events as the AI SDK's UI message stream. It has only what version 6 knows, since an unknown chunk throws.
import type { ReplyEvent, ShownResult, Citation, RunState } from '#runs';
import type { UrlOf } from '../file-urls.js';

export type Chunk = { type: string } & Record<string, unknown>;

export function metadataOf({ id, session_id }: RunState): { run_id: string; session_id: string } {
  return { run_id: id, session_id };
}

/** An assistant message has its run's id. One that follows a message which joined the run has that one's place too. */
export function replyIdOf({ id }: RunState, joinedAs?: number): string {
  return joinedAs ? `${id}:after:${joinedAs}` : id;
}

/** Spells one run's events. */
export class UiChunks {
  private sectionId?: string;
  private isTextOpen = false;

  constructor(
    private readonly run: RunState,
    private readonly urlOf: UrlOf,
  ) {}

  start(joinedAs?: number): Chunk {
    return { type: 'start', messageId: replyIdOf(this.run, joinedAs), messageMetadata: metadataOf(this.run) };
  }

  of(event: Exclude<ReplyEvent, { kind: 'quiet' }>): Chunk[] {
    switch (event.kind) {
      case 'waiting':
      case 'joined':
        return [];
      case 'section': {
        const chunks = [...this.finishStep(), { type: 'start-step' }];
        this.sectionId = event.id;
        return chunks;
      }
      case 'text': {
        const start = this.isTextOpen ? [] : [{ type: 'text-start', id: this.sectionId }];
        this.isTextOpen = true;
        return [...start, { type: 'text-delta', id: this.sectionId, delta: event.text }];
      }
      case 'text_end':
        this.isTextOpen = false;
        return [{ type: 'text-end', id: this.sectionId }];
      case 'call': {
        const { id: toolCallId, name: toolName, input, asks } = event.call;
        // The page's onToolCall fires for any call that is not marked as the provider's.
        const call = { type: 'tool-input-available', toolCallId, toolName, input, providerExecuted: asks !== 'result' };
        return asks === 'confirmation'
          ? [call, { type: 'tool-approval-request', toolCallId, approvalId: toolCallId }]
          : [call];
      }
      case 'result':
        return [resultChunk(event.callId, event.result)];
      case 'progress':
        return [{ type: 'data-progress', data: { call_id: event.callId, text: event.text }, transient: true }];
      case 'sign_in':
        return [signInPartOf(event)];
      case 'file':
        return [{ type: 'file', mediaType: event.file.media_type, url: this.urlOf(event.file) }];
      case 'source':
        return [sourceOf(event.citation)];
      case 'paused':
        return this.finish('tool-calls');
      case 'ended':
        return this.finish(event.isTruncated ? 'length' : 'stop');
      case 'cancelled':
        return this.finish('other');
      // This protocol can't take text back, so it ends for that too.
      case 'voided':
      case 'failed':
        return [{ type: 'error', errorText: `${event.error.code}: ${event.error.message}` }];
    }
  }

  private finish(finishReason: string): Chunk[] {
    return [...this.finishStep(), { type: 'finish', finishReason }];
  }

  private finishStep(): Chunk[] {
    return this.sectionId === undefined ? [] : [{ type: 'finish-step' }];
  }
}

/** A chunk, and a message's part too. It is open for as long as its call has no result. */
export function signInPartOf({ callId, connection, url }: Extract<ReplyEvent, { kind: 'sign_in' }>): Chunk {
  return { type: 'data-sign-in', id: callId, data: { call_id: callId, connection, url } };
}

/** A chunk, and a message's part too. Its id is what the text cites in brackets. */
export function sourceOf({ ref: sourceId, title, url }: Citation): Chunk {
  return url
    ? { type: 'source-url', sourceId, title, url }
    : { type: 'source-document', sourceId, title, mediaType: 'text/plain' };
}

/** A client tool's result is marked as the provider's too, or `useChat` would send it again and again. */
function resultChunk(toolCallId: string, result: ShownResult): Chunk {
  if ('declined' in result) return { type: 'tool-output-denied', toolCallId };
  if ('error' in result)
    return { type: 'tool-output-error', toolCallId, errorText: result.error, providerExecuted: true };
  return { type: 'tool-output-available', toolCallId, output: result.output, providerExecuted: true };
}
