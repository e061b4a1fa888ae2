import type { OpenAI } from 'openai';
import { providerError } from '../http/provider-error.js';
import { argumentsOf, type Fields, fieldsOf, itemsOf, stringOf } from '../loose-json.js';
import type { DraftCall, ReplyDraft } from '../reply/reply.draft.js';
import { readUsage } from '../usage.js';

/** A reply's items in order. Text and arguments are stored with the reply, so here they are only pointed to. */
export type OutlineItem =
  | OpenAI.Responses.ResponseReasoningItem
  | { type: 'message'; id?: string; phase?: OpenAI.Responses.ResponseOutputMessage['phase']; length: number }
  | { type: 'function_call'; id?: string; callId: string };

/** What has come of one output item. */
interface Slot {
  text: string;
  call?: DraftCall;
  /** The item itself, once it is done. */
  item?: Readonly<Fields>;
}

// What an item counts for against the reply's limit, so that empty ones can't pile up without end.
const ITEM_CHARACTERS = 100;

/** Reads the events of a response. An unstreamed one is read as its last event. */
export class ResponsesReader {
  private readonly slots = new Map<unknown, Slot>();

  constructor(private readonly draft: ReplyDraft) {}

  /** Returns true if nothing can follow this frame. */
  read(frame: Fields): boolean {
    switch (frame.type) {
      case 'response.refusal.delta':
      case 'response.output_text.delta':
        this.addText(this.slot(frame.output_index), stringOf(frame.delta), frame.type === 'response.refusal.delta');
        return false;
      case 'response.function_call_arguments.delta':
        this.addArguments(this.slot(frame.output_index), '', stringOf(frame.delta));
        return false;
      case 'response.output_item.added': {
        const { type, name } = fieldsOf(frame.item);
        if (type === 'function_call') this.addArguments(this.slot(frame.output_index), stringOf(name), '');
        return false;
      }
      case 'response.output_item.done':
        this.finishItem(this.slot(frame.output_index), fieldsOf(frame.item));
        return false;
      case 'response.completed':
      case 'response.incomplete':
      case 'response.failed':
        return this.finish(fieldsOf(frame.response), frame.type.slice('response.'.length));
      default:
        return Array.isArray(frame.output) && this.finish(frame, frame.status ?? 'completed');
    }
  }

  /** What the model needs back in later requests, if anything. */
  opaqueData(): Fields | undefined {
    const outline: Fields[] = [];
    for (const { text, call, item = {} } of this.slots.values()) {
      if (item.type === 'reasoning') outline.push(item);
      else if (call) outline.push({ type: 'function_call', id: item.id, callId: call.id });
      else if (text) outline.push({ type: 'message', id: item.id, phase: item.phase, length: text.length });
    }
    while (outline.at(-1)?.type === 'reasoning') outline.pop();
    // With nothing stored at the provider, reasoning that is only an id can't be sent back.
    const isSendable = (item: Fields): boolean => Boolean(item.encrypted_content) || itemsOf(item.content).length > 0;
    const isWhole = outline.every((item) => item.type !== 'reasoning' || isSendable(item));
    const kept = isWhole ? outline : outline.filter(({ type }) => type !== 'reasoning');
    return kept.some(({ type, phase }) => type === 'reasoning' || phase) ? { outline: kept } : undefined;
  }

  private slot(index: unknown): Slot {
    let slot = this.slots.get(index ?? 0);
    if (!slot) {
      this.draft.count(ITEM_CHARACTERS);
      this.slots.set(index ?? 0, (slot = { text: '' }));
    }
    return slot;
  }

  private addText(slot: Slot, fragment: string, isRefusal: boolean): void {
    slot.text += fragment;
    if (isRefusal) this.draft.addRefusal(fragment);
    else this.draft.addContent(fragment);
  }

  private addArguments(slot: Slot, name: string, fragment: string): void {
    slot.text += fragment;
    this.draft.addToCall((slot.call ??= this.draft.startCall()), name, fragment);
  }

  /** Adds whatever of the item did not come in deltas. */
  private finishItem(slot: Slot, item: Readonly<Fields>): void {
    if (slot.item) return;
    slot.item = item;
    if (item.type === 'function_call') {
      this.addArguments(slot, stringOf(item.name), argumentsOf(item.arguments).slice(slot.text.length));
    } else if (item.type === 'message') {
      const parts = itemsOf(item.content).map(fieldsOf);
      const text = parts.map((part) => stringOf(part.text ?? part.refusal)).join('');
      this.addText(
        slot,
        text.slice(slot.text.length),
        parts.some(({ type }) => type === 'refusal'),
      );
    } else {
      this.draft.count(JSON.stringify(item).length);
    }
  }

  private finish(response: Readonly<Fields>, status: unknown): true {
    if (status !== 'completed' && status !== 'incomplete')
      throw providerError(response.error ?? 'The response failed.');
    itemsOf(response.output).forEach((item, index) => this.finishItem(this.slot(index), fieldsOf(item)));
    this.draft.usage = readUsage(response.usage);
    const isFiltered = fieldsOf(response.incomplete_details).reason === 'content_filter';
    this.draft.ending = status === 'completed' ? 'stop' : isFiltered ? 'filtered' : 'cut';
    return true;
  }
}
