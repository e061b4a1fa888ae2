import { randomInt } from 'node:crypto';
import { cleanJson, cleanText, estimateTokens } from '#core';
import { AttemptError } from '../attempt.error.js';
import { isBlank } from '../history.js';
import type { ModelRequest, Opaque, Piece, Reply, Usage } from '../model.types.js';
import { estimateInput, NO_USAGE } from '../usage.js';
import { CallHolder } from './call-holder.js';
import { GrowingText } from './growing-text.js';
import { ThinkingSplitter } from './thinking.js';
import { readWrittenCalls } from './written-calls.js';

/** Text, arguments and reasoning together. */
const MAX_REPLY_CHARACTERS = 2_000_000;
const MAX_REPLY_CALLS = 128;

const ID_ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';
const FILTERED = "The provider's content filter stopped this reply.";

/** Whoever is shown a reply while it is written. */
export interface DraftViewer {
  onPiece(piece: Piece): void;
  /** The pieces so far are void, and the reply goes on. */
  onRetract(): void;
}

export class DraftCall {
  readonly id = Array.from({ length: 9 }, () => ID_ALPHABET[randomInt(ID_ALPHABET.length)]).join('');
  readonly arguments = new GrowingText();
  name = '';

  constructor(readonly index: number) {}
}

/**
 * Where every model's reply is assembled, streamed or not. Its text passes two sieves: thinking is taken out, and
 * then calls that the model wrote as text.
 */
export class ReplyDraft {
  /** Unset until the model says that it has finished. */
  ending?: 'stop' | 'cut' | 'filtered';
  isRefusal = false;
  usage?: Usage;
  opaque?: Opaque;
  readonly thinking = new ThinkingSplitter({
    onThought: (text) => (this.reasoning += text),
    onSpeech: (text) => this.say(this.callHolder.add(text)),
    onRetract: () => this.retract(),
  });
  private callHolder: CallHolder;
  private content = new GrowingText();
  private readonly calls: DraftCall[] = [];
  private size = 0;
  private reasoning = '';
  /** Pieces that the viewer is not shown yet. */
  private held?: Piece[];

  constructor(
    private readonly request: ModelRequest,
    private readonly viewer?: DraftViewer,
  ) {
    this.callHolder = new CallHolder(request.tools);
  }

  get hasBegun(): boolean {
    return this.size > 0;
  }

  /** Shows nothing more until `release`, for a reply that may turn out to be void. */
  hold(): void {
    this.held ??= [];
  }

  release(): void {
    const { held = [] } = this;
    this.held = undefined;
    for (const piece of held) this.show(piece);
  }

  addContent(fragment: string): void {
    if (!fragment) return;
    this.count(fragment.length);
    this.thinking.add(fragment);
  }

  /** Text that no language model wrote, and so holds neither thinking nor calls. */
  addPlainText(fragment: string): void {
    this.count(fragment.length);
    this.say(fragment);
  }

  addRefusal(fragment: string): void {
    if (fragment) this.isRefusal = true;
    this.addPlainText(fragment);
  }

  /** Reasoning is kept by the adapter, but counts towards the limit and the estimate. */
  countReasoning(fragment: string): void {
    this.count(fragment.length);
    this.reasoning += fragment;
    if (fragment) this.thinking.stopPresuming();
  }

  /** Counts anything else that is kept until the reply ends. */
  count(characters: number): void {
    this.size += characters;
    if (this.size <= MAX_REPLY_CHARACTERS) return;
    throw new AttemptError('reply_too_large', `The reply is over ${MAX_REPLY_CHARACTERS} characters.`);
  }

  startCall(): DraftCall {
    if (this.calls.length === MAX_REPLY_CALLS) {
      throw new AttemptError('reply_too_large', `The reply has over ${MAX_REPLY_CALLS} tool calls.`);
    }
    const call = new DraftCall(this.calls.length);
    this.calls.push(call);
    return call;
  }

  /** A call keeps the first name that it is given. */
  addToCall(call: DraftCall, name: string, fragment: string): void {
    const isNamed = name !== '' && call.name === '';
    this.count(fragment.length + (isNamed ? name.length : 0));
    if (isNamed) call.name = cleanText(name);
    const delta = call.arguments.add(fragment);
    if (delta || isNamed) this.showCall(call, delta);
  }

  /** Throws an AttemptError unless the draft is a whole reply with something in it. */
  toReply(model: string): Reply {
    if (!this.ending) throw new AttemptError('incomplete_reply', 'The reply ended with no finish reason.');
    this.finishText();
    if (this.ending === 'filtered') this.addRefusal(this.content.text ? `\n\n${FILTERED}` : FILTERED);
    const calls = this.usableCalls().map((call) => {
      const delta = call.arguments.add('', true);
      if (delta) this.showCall(call, delta);
      return { id: call.id, name: call.name, arguments: isBlank(call.arguments.text) ? '{}' : call.arguments.text };
    });
    const content = this.content.text;
    if (calls.length === 0 && isBlank(content)) {
      const why = this.ending === 'cut' ? 'was cut off before any text' : 'is empty';
      throw new AttemptError('empty_reply', `The reply ${why}.`);
    }
    const reply: Reply = { model, content, calls, isTruncated: this.ending !== 'stop', usage: this.totalUsage() };
    if (this.opaque) reply.opaque = cleanJson(this.opaque);
    return reply;
  }

  private finishText(): void {
    this.thinking.finish(this.ending === 'cut');
    const { held } = this.callHolder;
    const isInCodeBlock = this.content.text.split('```').length % 2 === 0;
    const mayBeCalls = held && !this.calls.length && !isInCodeBlock && this.ending !== 'filtered';
    const written = mayBeCalls ? readWrittenCalls(held, MAX_REPLY_CALLS) : [];
    // They were counted as text.
    if (written.length) this.size -= held.length;
    for (const call of written) this.addToCall(this.startCall(), call.name, call.arguments);
    this.say(written.length ? '' : held, true);
  }

  private retract(): void {
    if (this.held) this.held = [];
    else if (this.content.text) this.viewer?.onRetract();
    this.content = new GrowingText();
    this.callHolder = new CallHolder(this.request.tools);
  }

  private usableCalls(): DraftCall[] {
    if (this.ending === 'filtered') return [];
    // Cut off before its arguments began, a call would pass for one that takes none.
    const isLastCut = this.ending === 'cut' && isBlank(this.calls.at(-1)?.arguments.text ?? '');
    return isLastCut ? this.calls.slice(0, -1) : this.calls;
  }

  /** A server that takes thinking for text reports no reasoning, so that part is estimated. */
  totalUsage(): Usage {
    const usage = this.usage ?? this.estimateUsage();
    return { ...usage, reasoning: usage.reasoning || Math.min(usage.output, estimateTokens(this.reasoning)) };
  }

  private estimateUsage(): Usage {
    const reasoning = estimateTokens(this.reasoning);
    const written = this.calls.reduce((text, call) => text + call.name + call.arguments.text, this.content.text);
    return { ...NO_USAGE, input: estimateInput(this.request), output: estimateTokens(written) + reasoning, reasoning };
  }

  private say(fragment: string, isLast = false): void {
    const delta = this.content.add(fragment, isLast);
    if (delta) this.show({ kind: 'content', delta });
  }

  private showCall({ index, name }: DraftCall, delta: string): void {
    this.show({ kind: 'call', index, name, delta });
  }

  private show(piece: Piece): void {
    if (this.held) this.held.push(piece);
    else this.viewer?.onPiece(piece);
  }
}
