// The one fold from a run's frames to the events of its reply.
import { Refusal, type RefusalCode, type RefusalKind } from '#core';
import type { Attachment } from '../step.types.js';
import { OpenCalls } from './open-calls.js';
import { isLast, type ReplyEvent, type ShownCall, type WholeReply } from './reply-event.js';
import type { ShownFrame, ShownStep } from './view.js';

export interface Reading {
  runId: string;
  /** Up to this step a reply is taken from its step and not its deltas, so text that was voided earlier is never sent. */
  storedCount: number;
  /** The step that asked for what the client has just answered. It has all of that park, and all before it. */
  askedAt?: number;
  /** The place of the client's message, if that joined the run. The client has all before it. */
  joinedAs?: number;
  /** Whether no step follows this one yet. Unset for a client that can't be asked anything, whose reply never pauses. */
  isLatest?: (seq: number, asks: ShownCall[]) => Promise<boolean>;
}

/** The steps of one park, which are stored together. */
const PARKING_STEPS = ['needs_approval', 'tool_call', 'waiting'];
const VOIDING_STEPS = ['llm_retry', 'run_resumed'];
const VOIDED =
  "The model had to start its reply again, so the last text is void. The run goes on, and its reply will be in the session's messages.";

/** Each word once, and nothing is left open at the end. */
export async function* replyEvents(
  frames: AsyncIterable<ShownFrame>,
  reading: Reading,
): AsyncGenerator<ReplyEvent, void, void> {
  const { askedAt, joinedAs, isLatest } = reading;
  const fold = new ReplyFold(reading);
  let isKnownToClient = askedAt !== undefined;
  let isBeforeJoining = joinedAs !== undefined;
  for await (const frame of frames) {
    const step = 'data' in frame && 'seq' in frame.data ? frame.data : undefined;
    if (isKnownToClient && step && step.seq > askedAt! && !PARKING_STEPS.includes(step.step_type)) {
      fold.calls.showAsks();
      isKnownToClient = false;
    }
    const events = fold.add(frame);
    // A call is put to the user only if it is still open, so a replay never makes the page run one again.
    if (step && fold.calls.asks.length && !events.some(isLast) && (await isLatest?.(step.seq, fold.calls.asks))) {
      events.push(...fold.askUser());
    }
    if (events.some((event) => event.kind === 'joined' && event.place === joinedAs)) isBeforeJoining = false;
    yield* isKnownToClient || isBeforeJoining ? events.filter(isAlwaysSent) : events;
    if (events.some(isLast)) return;
  }
  yield* fold.interrupt();
}

function isAlwaysSent(event: ReplyEvent): boolean {
  return event.kind === 'quiet' || isLast(event);
}

class ReplyFold {
  readonly calls = new OpenCalls();
  private lastSeq = 0;
  private joined = 0;
  /** How much of the model's present reply has been sent. */
  private sentLength = 0;
  private lastReply = '';
  private usage: WholeReply['usage'];

  constructor(private readonly reading: Reading) {}

  add(frame: ShownFrame): ReplyEvent[] {
    switch (frame.event) {
      case 'heartbeat':
        return [{ kind: 'quiet' }];
      case 'tool_call_delta':
        return [];
      case 'content_delta':
        return this.lastSeq < this.reading.storedCount ? [] : this.say(frame.data.delta);
      case 'tool_progress': {
        const { call_id: callId, text } = frame.data;
        return this.lastSeq < this.reading.storedCount ? [] : [{ kind: 'progress', callId, text }];
      }
      // With no ending before it, the run was deleted.
      case 'done':
        return this.cutOff({ kind: 'cancelled' });
      default: {
        const events = this.addStep(frame.data);
        this.lastSeq = frame.data.seq;
        return events;
      }
    }
  }

  /** In a section of their own: the AI SDK sends answers only once every call of the last section has one. */
  askUser(): ReplyEvent[] {
    const shown = this.calls.showAsks();
    const events = shown.length ? [this.section(), ...shown] : [];
    return this.calls.waitForOthers ? events : [...events, { kind: 'paused', calls: this.calls.asks }];
  }

  /** For frames that stop short of the run's end. */
  interrupt(): ReplyEvent[] {
    const error = this.refusal('unavailable', 'shutting_down', 'The server is restarting. The run goes on.');
    return [...this.endText(), { kind: 'failed', error }];
  }

  private addStep(step: ShownStep): ReplyEvent[] {
    const { step_type, payload, seq } = step;
    switch (step_type) {
      case 'llm_call':
        return this.addModelsReply(payload);
      case 'needs_input':
        return this.end({ reply: payload.question, isTruncated: false }, payload.attachments);
      case 'final_answer': {
        const citations = payload.citations?.length ? payload.citations : undefined;
        return this.end(
          { reply: payload.content, isTruncated: payload.truncated === true, citations },
          payload.attachments,
        );
      }
      case 'user_message':
        return [
          ...this.endText(),
          { kind: 'joined', place: ++this.joined, text: payload.content },
          ...this.say(payload.reply ?? ''),
          ...this.endText(),
        ];
      case 'run_cancelled':
        return [...this.say(payload.partial?.slice(this.sentLength) ?? ''), ...this.cutOff({ kind: 'cancelled' })];
      case 'run_failed':
        return this.cutOff({ kind: 'failed', error: this.refusal('model_failed', payload.code, payload.message) });
    }
    const isVoiding = this.sentLength > 0 && VOIDING_STEPS.includes(step_type);
    const events = [...this.endText(), ...this.calls.add(step)];
    if (isVoiding) events.push({ kind: 'voided', error: this.refusal('model_failed', 'text_voided', VOIDED) });
    const isWaiting = this.calls.waitForOthers || this.calls.asks.length > 0;
    if (isWaiting && seq >= this.reading.storedCount) events.push({ kind: 'waiting' });
    return events;
  }

  private addModelsReply(payload: Extract<ShownStep, { step_type: 'llm_call' }>['payload']): ReplyEvent[] {
    if ('tokens_used' in payload) {
      const usage = (this.usage ??= { input: 0, output: 0, reasoning: 0 });
      usage.input += payload.input_tokens;
      usage.output += payload.tokens_used - payload.input_tokens;
      usage.reasoning += payload.reasoning_tokens;
    }
    this.lastReply = payload.content;
    // The rest, if deltas were lost or there were none.
    const rest = this.say(payload.content.slice(this.sentLength));
    const hasOnlyCalls = !this.sentLength && payload.tool_calls.length > 0;
    return hasOnlyCalls ? [this.section()] : [...rest, ...this.endText()];
  }

  private end(whole: WholeReply, files: Attachment[] = []): ReplyEvent[] {
    return [
      ...this.say(whole.reply === this.lastReply ? '' : whole.reply),
      ...this.endText(),
      ...files.map((file) => ({ kind: 'file', file }) as const),
      ...(whole.citations ?? []).map((citation) => ({ kind: 'source', citation }) as const),
      { kind: 'ended', ...whole, usage: this.usage },
    ];
  }

  private cutOff(last: ReplyEvent): ReplyEvent[] {
    return [...this.endText(), ...this.calls.cancelAll(), last];
  }

  private say(text: string): ReplyEvent[] {
    if (!text) return [];
    const start = this.sentLength ? [] : [this.section()];
    this.sentLength += text.length;
    return [...start, { kind: 'text', text }];
  }

  private endText(): ReplyEvent[] {
    if (!this.sentLength) return [];
    this.sentLength = 0;
    return [{ kind: 'text_end' }];
  }

  /** It is named after the step before it, so that it has the same id whenever it is read. */
  private section(): ReplyEvent {
    return { kind: 'section', id: String(this.lastSeq) };
  }

  private refusal(kind: RefusalKind, code: RefusalCode, message: string): Refusal {
    return new Refusal(kind, code, message, { run_id: this.reading.runId });
  }
}
