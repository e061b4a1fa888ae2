// A reply's events as AG-UI 1.0 spells them. No field is ever null.
import type { ReplyEvent, ShownResult, RunState } from '#runs';
import { metadataOf } from '../ai-sdk/encoder.js';
import type { UrlOf } from '../file-urls.js';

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
    private readonly urlOf: UrlOf,
  ) {
    this.messageId = run.id;
  }

  of(event: Exclude<ReplyEvent, { kind: 'quiet' | 'voided' }>): AgUiEvent[] {
    const { messageId } = this;
    switch (event.kind) {
      case 'waiting':
      case 'joined':
        return [];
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
      case 'progress':
        return [{ type: 'CUSTOM', name: 'progress', value: { call_id: event.callId, text: event.text } }];
      case 'sign_in': {
        const { callId: call_id, connection, url } = event;
        return [{ type: 'CUSTOM', name: 'sign_in', value: { call_id, connection, url } }];
      }
      case 'file':
        return [{ type: 'CUSTOM', name: 'file', value: { ...event.file, url: this.urlOf(event.file) } }];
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

export function sectionIdOf({ id }: RunState, section: string): string {
  return `${id}:${section}`;
}

export function resultMessage(toolCallId: string, result: ShownResult): AgUiMessage {
  const value = 'output' in result ? result.output : result;
  return {
    id: `${toolCallId}:result`,
    role: 'tool',
    toolCallId,
    content: typeof value === 'string' ? value : JSON.stringify(value),
  };
}

function outcomeOf({ calls }: Extract<ReplyEvent, { kind: 'paused' }>): object {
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
