import { randomInt } from 'node:crypto';
import { cleanJson, cleanText, estimateTokens } from '#text';
import { AttemptError } from './attempt.error.js';
import { isBlank } from './history.js';
import type { ModelRequest, Opaque, Piece, Reply } from './model.types.js';

/** Text, arguments and reasoning together. */
const MAX_REPLY_CHARACTERS = 2_000_000;
const MAX_REPLY_CALLS = 128;

const ID_ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';
const FILTERED = "The provider's content filter stopped this reply.";

/** Clean text from fragments, any of which may end in the middle of a surrogate pair. */
class GrowingText {
  text = '';
  private held = '';

  /** Returns what `text` gained. */
  add(fragment: string, isLast = false): string {
    const joined = this.held + fragment;
    const endsInHalf = !isLast && (joined.charCodeAt(joined.length - 1) & 0xfc00) === 0xd800;
    this.held = endsInHalf ? joined.slice(-1) : '';
    const gained = cleanText(endsInHalf ? joined.slice(0, -1) : joined);
    this.text += gained;
    return gained;
  }
}

export class DraftCall {
  readonly id = Array.from({ length: 9 }, () => ID_ALPHABET[randomInt(ID_ALPHABET.length)]).join('');
  readonly arguments = new GrowingText();
  name = '';

  constructor(readonly index: number) {}
}

/** Where every model's reply is assembled, streamed or not. */
export class ReplyDraft {
  /** Unset until the model says that it has finished. */
  ending?: 'stop' | 'length' | 'filtered';
  isRefusal = false;
  usage?: Reply['usage'];
  opaque?: Opaque;
  private readonly content = new GrowingText();
  private readonly calls: DraftCall[] = [];
  private size = 0;
  private reasoning = '';

  constructor(private readonly onPiece?: (piece: Piece) => void) {}

  addContent(fragment: string): void {
    if (!fragment) return;
    this.count(fragment.length);
    this.showContent(this.content.add(fragment));
  }

  addRefusal(fragment: string): void {
    if (fragment) this.isRefusal = true;
    this.addContent(fragment);
  }

  /** Reasoning is kept by the adapter, but counts towards the limit and the estimate. */
  countReasoning(fragment: string): void {
    this.count(fragment.length);
    this.reasoning += fragment;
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
  toReply(model: string, request: ModelRequest): Reply {
    if (!this.ending) throw new AttemptError('incomplete_reply', 'The reply ended with no finish reason.');
    this.showContent(this.content.add('', true));
    if (this.ending === 'filtered') this.addRefusal(this.content.text ? `\n\n${FILTERED}` : FILTERED);
    const calls = this.usableCalls().map((call) => {
      const delta = call.arguments.add('', true);
      if (delta) this.showCall(call, delta);
      return { id: call.id, name: call.name, arguments: isBlank(call.arguments.text) ? '{}' : call.arguments.text };
    });
    const content = this.content.text;
    if (calls.length === 0 && isBlank(content)) {
      const why = this.ending === 'length' ? 'reached its length limit before any text' : 'is empty';
      throw new AttemptError('empty_reply', `The reply ${why}.`);
    }
    const reply: Reply = { model, content, calls, usage: this.usage ?? this.estimateUsage(request) };
    if (this.opaque) reply.opaque = cleanJson(this.opaque);
    return reply;
  }

  private usableCalls(): DraftCall[] {
    if (this.ending === 'filtered') return [];
    // Cut off before its arguments began, a call would pass for one that takes none.
    const isLastCut = this.ending === 'length' && isBlank(this.calls.at(-1)?.arguments.text ?? '');
    return isLastCut ? this.calls.slice(0, -1) : this.calls;
  }

  private estimateUsage({ messages, tools }: ModelRequest): Reply['usage'] {
    let input = tools.length ? estimateTokens(JSON.stringify(tools)) : 0;
    for (const message of messages) {
      input += estimateTokens(message.content);
      if (message.role !== 'assistant') continue;
      for (const call of message.calls) input += estimateTokens(call.name + call.arguments);
    }
    const reasoning = estimateTokens(this.reasoning);
    const written = this.calls.reduce((text, call) => text + call.name + call.arguments.text, this.content.text);
    return { input, output: estimateTokens(written) + reasoning, reasoning };
  }

  private showContent(delta: string): void {
    if (delta) this.onPiece?.({ kind: 'content', delta });
  }

  private showCall({ index, name }: DraftCall, delta: string): void {
    this.onPiece?.({ kind: 'call', index, name, delta });
  }
}
