import { argumentsOf, type Fields, fieldsOf, isObjectJson, stringOf } from '../loose-json.js';
import type { DraftCall, ReplyDraft } from '../reply/reply.draft.js';

interface OpenCall {
  call: DraftCall;
  /** The provider's, which may be empty or shared by every call. */
  id: string;
  name: string;
  /** Its name came again: an echo, or the start of a second call of the same tool. */
  isNamedAgain: boolean;
}

/** Sorts fragments into calls: a new id or a new name starts one, else go by index, else continue the latest. */
export class CallSorter {
  private readonly byId = new Map<string, OpenCall>();
  private readonly byIndex = new Map<number, OpenCall>();
  private latest?: OpenCall;

  constructor(private readonly draft: ReplyDraft) {}

  /** Returns the call that the fragment went to, unless it holds nothing. */
  add(fragment: Readonly<Fields>, isWhole: boolean): DraftCall | undefined {
    const id = stringOf(fragment.id);
    const index = typeof fragment.index === 'number' ? fragment.index : undefined;
    const name = stringOf(fieldsOf(fragment.function).name);
    const text = argumentsOf(fieldsOf(fragment.function).arguments);

    let open = isWhole ? undefined : this.find(id, index, name);
    if (!open && !id && !name && !text) return undefined;
    if (!open || startsAnother(open, name, text)) {
      this.draft.count(id.length);
      open = { call: this.draft.startCall(), id, name: name || (open?.name ?? ''), isNamedAgain: false };
      if (id) this.byId.set(id, open);
      if (index !== undefined) this.byIndex.set(index, open);
      this.latest = open;
    } else {
      open.isNamedAgain = name !== '' && name === open.name;
      open.name ||= name;
    }
    this.draft.addToCall(open.call, open.name, text);
    return open.call;
  }

  private find(id: string, index: number | undefined, name: string): OpenCall | undefined {
    const byId = this.byId.get(id);
    if (id && !byId) return undefined;
    if (index === undefined) return byId ?? this.latest;
    const byIndex = this.byIndex.get(index);
    if (byIndex) return !id || byIndex.id === id ? byIndex : byId;
    return name ? undefined : (byId ?? this.latest);
  }
}

function startsAnother(open: OpenCall, name: string, text: string): boolean {
  if (name && open.name && name !== open.name) return true;
  return (
    (name !== '' || open.isNamedAgain) && text.trimStart().startsWith('{') && isObjectJson(open.call.arguments.text)
  );
}
