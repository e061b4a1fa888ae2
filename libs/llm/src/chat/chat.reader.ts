import { providerError } from '../http/provider-error.js';
import { type Fields, fieldsOf, isObject, itemsOf, stringOf } from '../loose-json.js';
import type { ReplyDraft } from '../reply/reply.draft.js';
import { readUsage } from '../usage.js';
import { CallSorter } from './call.sorter.js';

/** The finish reasons, in any server's words, with which a model stops of its own accord. */
const FINISHED = /^(stop|stop_sequence|eos|eos_token|end_turn|complete|tool_calls?|tool_use|function_call)$/i;

/** Reads the chunks of a chat completion. An unstreamed one is a single chunk with `message` for `delta`. */
export class ChatReader {
  private readonly calls: CallSorter;
  /** Under the names in which it came. */
  private reasoning?: { reasoning_content?: string; reasoning?: string; reasoning_details?: Fields[] };
  /** Each call's `extra_content`, by our id. */
  private signatures?: Fields;

  constructor(private readonly draft: ReplyDraft) {
    this.calls = new CallSorter(draft);
  }

  read(frame: Fields): boolean {
    if (frame.usage) this.draft.usage = readUsage(frame.usage) ?? this.draft.usage;
    const choice = fieldsOf(itemsOf(frame.choices)[0]);
    const reason = choice.finish_reason;
    if (choice.error || reason === 'error') throw providerError(choice.error ?? 'The reply finished with an error.');

    const isWhole = !choice.delta;
    const delta = fieldsOf(choice.delta ?? choice.message);
    this.readReasoning(delta);
    this.draft.addContent(textOf(delta.content));
    this.draft.addRefusal(stringOf(delta.refusal));
    for (const fragment of itemsOf(delta.tool_calls)) this.readCall(fieldsOf(fragment), isWhole);
    if (reason) this.draft.ending = endingFor(stringOf(reason));
    return false;
  }

  /** What the model needs back in later requests, if anything. */
  opaqueData(): Fields | undefined {
    const { reasoning, signatures } = this;
    return reasoning || signatures ? { ...(reasoning && { reasoning }), ...(signatures && { signatures }) } : undefined;
  }

  private readCall(fragment: Readonly<Fields>, isWhole: boolean): void {
    const call = this.calls.add(fragment, isWhole);
    if (!call || !fragment.extra_content) return;
    this.draft.count(JSON.stringify(fragment.extra_content).length);
    (this.signatures ??= {})[call.id] = fragment.extra_content;
  }

  private readReasoning({ reasoning_content: content, reasoning, reasoning_details: details }: Readonly<Fields>): void {
    // Kept even when empty: a provider that demands the field back demands it then too.
    if (typeof content === 'string') {
      this.reasoning ??= {};
      this.reasoning.reasoning_content = (this.reasoning.reasoning_content ?? '') + content;
      this.draft.countReasoning(content);
    }
    if (typeof reasoning === 'string' && reasoning) {
      this.reasoning ??= {};
      this.reasoning.reasoning = (this.reasoning.reasoning ?? '') + reasoning;
      if (reasoning !== content) this.draft.countReasoning(reasoning);
    }
    for (const detail of itemsOf(details)) if (isObject(detail)) this.mergeDetail(detail);
  }

  /** Fragments of one text or summary are joined. Encrypted blocks are whole, and stay apart. */
  private mergeDetail(detail: Fields): void {
    const details = ((this.reasoning ??= {}).reasoning_details ??= []);
    const last = details.at(-1);
    if (!last || last.type !== detail.type || last.index !== detail.index || detail.data) {
      this.draft.count(JSON.stringify(detail).length);
      details.push(detail);
      return;
    }
    for (const [key, value] of Object.entries(detail)) {
      const isJoined = key === 'text' || key === 'summary';
      if (!value || (!isJoined && last[key])) continue;
      this.draft.count(JSON.stringify(value).length);
      last[key] = isJoined ? stringOf(last[key]) + stringOf(value) : value;
    }
  }
}

function endingFor(reason: string): ReplyDraft['ending'] {
  if (reason.startsWith('content_filter')) return 'filtered';
  return FINISHED.test(reason) ? 'stop' : 'cut';
}

/** Content is a string, or a list of parts of which only the text is for the user. */
function textOf(content: unknown): string {
  if (!Array.isArray(content)) return stringOf(content);
  return content.map(fieldsOf).reduce((text, part) => (part.type === 'text' ? text + stringOf(part.text) : text), '');
}
