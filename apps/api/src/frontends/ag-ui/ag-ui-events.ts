// Chat events as AG-UI 1.0 spells them. No field is ever null.
import type { Caller } from '#auth';
import { type ChatEvent, type ChatResult, type RunState, type SessionRun, showsMessage } from '#runs';
import { messageIdOf } from '#sessions';
import type { UrlOf } from '../file-urls.js';
import { metadataOf } from '../ai-sdk/ui-chunks.js';

export type AgUiEvent = { type: string } & Record<string, unknown>;

export interface AgUiMessage {
  id: string;
  role: 'user' | 'assistant' | 'tool';
  content?: unknown;
  toolCalls?: object[];
  toolCallId?: string;
  metadata?: object;
}

const DECISION_SCHEMA = {
  type: 'object',
  properties: { approved: { type: 'boolean' }, reason: { type: 'string' } },
  required: ['approved'],
};

/** Spells one run's events. Each section is an assistant message. */
export class AgUiEvents {
  private messageId: string;
  private isMessageBegun = false;

  /** `answered` are the calls whose results the client has sent, and so has already. */
  constructor(
    private readonly run: RunState,
    private readonly ids: { threadId: string; runId: string },
    private readonly answered: ReadonlySet<string>,
  ) {
    this.messageId = run.id;
  }

  of(event: Exclude<ChatEvent, { kind: 'quiet' | 'voided' }>): AgUiEvent[] {
    const { messageId } = this;
    switch (event.kind) {
      case 'section':
        this.messageId = sectionIdOf(this.run, event.id);
        this.isMessageBegun = false;
        return [];
      case 'text':
        return [...this.beginMessage(), { type: 'TEXT_MESSAGE_CONTENT', messageId, delta: event.text }];
      case 'text_end':
        return [{ type: 'TEXT_MESSAGE_END', messageId }];
      case 'call': {
        const { id: toolCallId, name: toolCallName, input } = event.call;
        // Only a text's start can give a message its metadata.
        const empty = this.isMessageBegun ? [] : [...this.beginMessage(), { type: 'TEXT_MESSAGE_END', messageId }];
        return [
          ...empty,
          { type: 'TOOL_CALL_START', toolCallId, toolCallName, parentMessageId: messageId },
          { type: 'TOOL_CALL_ARGS', toolCallId, delta: JSON.stringify(input) },
          { type: 'TOOL_CALL_END', toolCallId },
        ];
      }
      case 'result': {
        const { id, ...message } = resultMessage(event.callId, event.result);
        return this.answered.has(event.callId) ? [] : [{ type: 'TOOL_CALL_RESULT', messageId: id, ...message }];
      }
      case 'source':
        return [
          { type: 'CUSTOM', name: 'citation', value: { ...event.citation, url: event.citation.url ?? undefined } },
        ];
      case 'paused':
        return [{ type: 'RUN_FINISHED', ...this.ids, outcome: outcomeOf(event) }];
      case 'ended':
        return [{ type: 'RUN_FINISHED', ...this.ids, outcome: { type: 'success' } }];
      case 'cancelled':
        return [{ type: 'RUN_FINISHED', ...this.ids, outcome: { type: 'cancelled' } }];
      case 'failed':
        return [{ type: 'RUN_ERROR', code: event.error.code, message: event.error.message }];
    }
  }

  private beginMessage(): AgUiEvent[] {
    if (this.isMessageBegun) return [];
    this.isMessageBegun = true;
    return [
      { type: 'TEXT_MESSAGE_START', messageId: this.messageId, role: 'assistant', metadata: metadataOf(this.run) },
    ];
  }
}

/** A stored run as the messages that its events would have left. */
export async function agUiMessagesOf(
  caller: Caller,
  run: SessionRun,
  events: AsyncIterable<ChatEvent>,
  urlOf: UrlOf,
): Promise<AgUiMessage[]> {
  const messages = showsMessage(caller, run) ? [userMessage(run, urlOf)] : [];
  let reply: AgUiMessage | undefined;
  for await (const event of events) {
    if (event.kind === 'section') {
      reply = { id: sectionIdOf(run, event.id), role: 'assistant', metadata: metadataOf(run) };
      messages.push(reply);
    }
    if (event.kind === 'text') reply!.content = event.text;
    if (event.kind === 'result') messages.push(resultMessage(event.callId, event.result));
    if (event.kind !== 'call') continue;
    const { id, name, input } = event.call;
    reply!.toolCalls = [
      ...(reply!.toolCalls ?? []),
      { id, type: 'function', function: { name, arguments: JSON.stringify(input) } },
    ];
  }
  return messages.filter(({ content, toolCalls }) => content !== undefined || toolCalls);
}

function userMessage(run: SessionRun, urlOf: UrlOf): AgUiMessage {
  const files = (run.options.attachments ?? []).map((file) => ({
    type: file.media_type.startsWith('image/') ? 'image' : 'document',
    source: { type: 'url', value: urlOf(file), mimeType: file.media_type },
    metadata: { filename: file.name },
  }));
  const text = run.user_message;
  return { id: messageIdOf(run), role: 'user', content: files.length ? [{ type: 'text', text }, ...files] : text };
}

function sectionIdOf({ id }: RunState, section: string): string {
  return `${id}:${section}`;
}

function resultMessage(toolCallId: string, result: ChatResult): AgUiMessage {
  const value = 'output' in result ? result.output : result;
  return {
    id: `${toolCallId}:result`,
    role: 'tool',
    toolCallId,
    content: typeof value === 'string' ? value : JSON.stringify(value),
  };
}

function outcomeOf({ calls }: Extract<ChatEvent, { kind: 'paused' }>): object {
  const interrupts = calls
    .filter(({ asks }) => asks === 'confirmation')
    .map(({ id, name }) => ({
      id,
      toolCallId: id,
      reason: 'tool_call',
      message: `Run ${name}?`,
      responseSchema: DECISION_SCHEMA,
    }));
  return interrupts.length
    ? { type: 'interrupt', interrupts }
    : { type: 'success', pendingToolCallIds: calls.map(({ id }) => id) };
}
