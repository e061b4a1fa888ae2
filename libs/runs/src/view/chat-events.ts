// A run as a chat page needs it. The AI SDK's stream, its history and AG-UI only spell these events.
import type { Refusal } from '#core';
import { type Arguments, type Citation, endingStatus, type StepPayloads } from '../step.types.js';
import type { SpeechEvent } from './speech.js';
import type { ShownStep } from './view.js';

export interface ChatCall {
  id: string;
  name: string;
  /** Empty if the caller may not see them. */
  input: Arguments;
  /** What the page must do, for a call that waits for its user. */
  asks?: 'result' | 'confirmation';
}

/** `output` is null if the caller may not see it. `declined` is the user's own no. */
export type ChatResult = { output: unknown } | { error: string } | { declined: true };

export type ChatEvent =
  /** What follows, until the next one, belongs together: it is one reply of the model's, or what the user is asked. */
  | { kind: 'section'; id: string }
  | { kind: 'text'; text: string }
  | { kind: 'text_end' }
  | { kind: 'call'; call: ChatCall }
  | { kind: 'result'; callId: string; result: ChatResult }
  | { kind: 'source'; citation: Citation }
  | { kind: 'voided'; error: Refusal }
  | { kind: 'quiet' }
  /** The last event is one of these four. */
  | { kind: 'paused'; calls: ChatCall[] }
  | { kind: 'ended'; isTruncated: boolean }
  | { kind: 'cancelled' }
  | { kind: 'failed'; error: Refusal };

export interface ChatPosition {
  /** The step that asked for what the client has just answered. It has all of that park, and all before it. */
  askedAt?: number;
  /** Whether no step follows this one yet. */
  isLatest(seq: number): Promise<boolean>;
}

interface OpenCall extends ChatCall {
  isShown: boolean;
  /** Whether it was, or is, the user's to confirm. */
  isConfirmation?: boolean;
  /** Whether it waits for staff, a service or a child. */
  waitsForOthers?: boolean;
}

/** The steps of one park, which are stored together. */
const PARKING_STEPS = ['needs_approval', 'tool_call', 'waiting'];

export async function* chatEvents(
  speech: AsyncIterable<SpeechEvent>,
  position: ChatPosition,
): AsyncGenerator<ChatEvent, void, void> {
  const chat = new ChatFold();
  let isKnownToClient = position.askedAt !== undefined;
  for await (const event of speech) {
    const step = event.kind === 'step' ? event.step : undefined;
    if (isKnownToClient && step && step.seq > position.askedAt! && !PARKING_STEPS.includes(step.step_type)) {
      chat.showAsks();
      isKnownToClient = false;
    }
    const events = chat.add(event);
    // A call is put to the user only if it is still open, so a replay never makes the page run one again.
    if (step && !endingStatus(step.step_type) && chat.asks.length && (await position.isLatest(step.seq))) {
      events.push(...chat.showAsks());
      if (!chat.waitsForOthers) events.push({ kind: 'paused', calls: chat.asks });
    }
    yield* isKnownToClient ? events.filter(({ kind }) => kind === 'quiet' || isLast(kind)) : events;
    if (events.some(({ kind }) => isLast(kind))) return;
  }
}

function isLast(kind: ChatEvent['kind']): boolean {
  return kind === 'paused' || kind === 'ended' || kind === 'cancelled' || kind === 'failed';
}

/** Keeps track of the open calls and the open text, so that nothing is left open at the end. */
class ChatFold {
  private readonly open = new Map<string, OpenCall>();
  private lastSeq = 0;
  private isTextOpen = false;

  get asks(): OpenCall[] {
    return [...this.open.values()].filter(({ asks }) => asks);
  }

  get waitsForOthers(): boolean {
    return [...this.open.values()].some(({ waitsForOthers }) => waitsForOthers);
  }

  add(event: SpeechEvent): ChatEvent[] {
    if (event.kind === 'quiet') return [event];
    if (event.kind === 'step') return this.addStep(event.step);
    if (event.kind === 'text') {
      const start = this.isTextOpen ? [] : [this.section()];
      this.isTextOpen = true;
      return [...start, { kind: 'text', text: event.text }];
    }
    const closing = this.endText();
    if (event.kind === 'voided') return [...closing, event];
    if (event.kind === 'ended') return [...closing, { kind: 'ended', isTruncated: event.isTruncated }];
    if (event.error.code === 'shutting_down') return [...closing, event];
    for (const { id } of [...this.open.values()]) closing.push(...this.finish(id, { error: 'cancelled' }));
    return [...closing, event.error.code === 'run_cancelled' ? { kind: 'cancelled' } : event];
  }

  /** In a section of their own: the AI SDK sends answers only once every call of the last section has one. */
  showAsks(): ChatEvent[] {
    const unshown = this.asks.filter(({ isShown }) => !isShown);
    return unshown.length ? [this.section(), ...unshown.flatMap((call) => this.show(call))] : [];
  }

  private addStep(step: ShownStep): ChatEvent[] {
    const isSilentReply = step.step_type === 'llm_call' && !this.isTextOpen && step.payload.tool_calls.length > 0;
    const events = isSilentReply ? [this.section()] : this.endText();
    this.lastSeq = step.seq;
    const citations = step.step_type === 'final_answer' ? (step.payload.citations ?? []) : [];
    return [
      ...events,
      ...this.addToCall(step),
      ...citations.map((citation) => ({ kind: 'source', citation }) as const),
    ];
  }

  private addToCall({ step_type, payload }: ShownStep): ChatEvent[] {
    if (!('call_id' in payload)) return [];
    const id = payload.call_id;
    if (step_type === 'tool_result') return this.finish(id, resultIn(payload));
    const call = this.open.get(id) ?? { id, name: 'name' in payload ? payload.name : '', input: {}, isShown: false };
    this.open.set(id, call);
    if ('arguments' in payload) call.input = payload.arguments ?? {};

    if (step_type === 'needs_approval') call.isConfirmation = payload.approver === 'user';
    if (step_type === 'needs_approval' && call.isConfirmation) call.asks = 'confirmation';
    else if (step_type === 'tool_call' && payload.client) Object.assign(call, { asks: 'result', isShown: false });
    else if (step_type === 'approval') call.asks = undefined;
    call.waitsForOthers = !call.asks && (step_type === 'needs_approval' || step_type === 'waiting');
    return call.asks ? [] : this.show(call);
  }

  private finish(callId: string, result: ChatResult): ChatEvent[] {
    const call = this.open.get(callId);
    if (!call) return [];
    this.open.delete(callId);
    const wasDeclined = call.isConfirmation && 'error' in result && result.error === 'denied';
    return [
      ...this.show({ ...call, asks: undefined }),
      { kind: 'result', callId, result: wasDeclined ? { declined: true } : result },
    ];
  }

  private show(call: OpenCall): ChatEvent[] {
    if (call.isShown) return [];
    call.isShown = true;
    return [{ kind: 'call', call: { id: call.id, name: call.name, input: call.input, asks: call.asks } }];
  }

  /** It is named after the step before it, so that it has the same id whenever it is read. */
  private section(): ChatEvent {
    return { kind: 'section', id: String(this.lastSeq) };
  }

  private endText(): ChatEvent[] {
    if (!this.isTextOpen) return [];
    this.isTextOpen = false;
    return [{ kind: 'text_end' }];
  }
}

function resultIn({
  error,
  result,
  sent,
}: Pick<StepPayloads['tool_result'], 'error' | 'sent'> & { result?: string }): ChatResult {
  if (sent) return 'error' in sent ? sent : { output: sent.result };
  if (error === 'pending') return { output: { pending: true } };
  return error ? { error } : { output: result ?? null };
}
