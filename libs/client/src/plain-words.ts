import { AgentCoreError } from './error.js';
import type { Approval, ChatMessage, ChatPart } from './types.js';

const TEXTS = {
  'call-working': 'Working on it…',
  'call-yours': 'Waiting for you',
  'call-staff': 'Waiting for our staff',
  'call-pending': 'Requested. You will hear back here.',
  'call-done': 'Done',
  'call-declined': 'You said no',
  'call-denied': 'Not approved',
  'call-cancelled': 'Not done',
  'call-failed': 'It did not work',
  'call-unknown': 'We could not tell whether it went through',
  stopped: 'This reply was stopped.',
  failed: 'Sorry, something went wrong with this reply.',
  offline: 'We can’t reach the chat just now.',
  limit: 'That is too many messages for now. Please try again later.',
  'signed-out': 'Please sign in to chat.',
  unavailable: 'This chat is not available.',
  'too-late': 'That was already decided, or is no longer needed.',
  'sign-in': 'Sign in to {name}',
  'sign-in-again': 'That sign-in did not work. Please try again.',
  'window-blocked': 'Please allow pop-ups for this page, and try again.',
  'label-hand_off': 'Ask for a person',
  yes: 'Yes',
  no: 'No',
};

type TextName = keyof typeof TEXTS;
type CallState = TextName extends infer Name ? (Name extends `call-${infer State}` ? State : never) : never;
type Message = Pick<ChatMessage, 'parts'> & { metadata?: Partial<ChatMessage['metadata']> };

/** Null for a slip that the model is asked to mend, which is nothing to a customer. */
const STATE_BY_ERROR: Record<string, CallState | null> = {
  unknown_tool: null,
  invalid_arguments: null,
  assumed: null,
  ungrounded: null,
  repeated: null,
  untrusted_source: 'cancelled',
  refused: 'cancelled',
  cancelled: 'cancelled',
  denied: 'denied',
  timeout: 'unknown',
  outcome_unknown: 'unknown',
};

// A passage's ref is six of these letters. Models also write `[a, b]`, `[ref: a]`, `[^a]` and `【a】`.
const REF = /[bcdfghjkmnpqrstvwxz]{6}/g;
const CITATIONS = new RegExp(` ?[[【](?:(?:\\^|refs?: ?)?${REF.source}[,; ]{0,2}){1,20}[\\]】]`, 'g');
const HALF_WRITTEN = / ?[[【][bcdfghjkmnpqrstvwxz]{0,6}$/;

/** What an answer cites. */
export interface Source {
  /** From 1, within its message. */
  number: number;
  ref: string;
  title: string;
  url?: string;
}

/** Whether a part is a background call that has not ended. */
export function isPending({ state, output }: ChatPart): boolean {
  return state === 'output-available' && (output as { pending?: unknown } | null)?.pending === true;
}

/** Says what a chat's parts mean in a customer's words, with no code, name of a tool or JSON. */
export class PlainWords {
  /** `override` gives your own text for a name, or for `label-` and the name of a tool or an argument. */
  constructor(private readonly override: (name: string) => string | null | undefined = () => undefined) {}

  text(name: TextName): string {
    return this.override(name) ?? TEXTS[name];
  }

  /** Undefined for a part that is no call, or not worth showing. */
  call(part: ChatPart, message: Message): { label: string; state: CallState; text: string } | undefined {
    const state = part.type.startsWith('tool-') && stateOf(part, message);
    return state ? { label: this.label(part.type.slice(5)), state, text: this.text(`call-${state}`) } : undefined;
  }

  /** What the user is asked to confirm, with a name and a value for each argument. */
  confirmation({ name, arguments: given = {} }: Approval): { label: string; facts: [string, string][] } {
    return { label: this.label(name), facts: this.factsOf(given) };
  }

  /** For the part `data-ending`, which a reply has if it was stopped or has failed. */
  ending({ type, data }: ChatPart): string | undefined {
    if (type !== 'data-ending') return undefined;
    const { status, code } = data as { status: string; code?: string };
    if (status === 'cancelled') return this.text('stopped');
    return this.text(code === 'budget_exceeded' ? 'limit' : 'failed');
  }

  /** For the button. */
  signIn(connection: string): string {
    return this.text('sign-in').replace('{name}', () => this.label(connection));
  }

  error(error: unknown): string {
    const code = error instanceof AgentCoreError && error.code;
    if (code === 'window_blocked') return this.text('window-blocked');
    if (code === 'invalid_confirmation') return this.text('sign-in-again');
    const status = error instanceof AgentCoreError ? error.status : 0;
    if (status === 401) return this.text('signed-out');
    if (status === 429) return this.text('limit');
    // It names what is wrong with the user's own message or file.
    if ([413, 415, 422].includes(status)) return (error as Error).message;
    return this.text(status >= 400 && status < 500 ? 'unavailable' : 'offline');
  }

  sources({ parts }: Message): Source[] {
    return parts
      .filter(({ type }) => type.startsWith('source-'))
      .map(({ sourceId, title, url }, index) => ({ number: index + 1, ref: sourceId, title, url }) as Source);
  }

  /** A text with each citation as `mark` spells it. One whose source has not come, or never will, is left out. */
  cited(text: string, message: Message, mark = ({ number }: Source): string => ` [${number}]`): string {
    const sources = this.sources(message);
    const marksOf = (refs: string): string[] =>
      (refs.match(REF) ?? []).flatMap((cited) => sources.filter(({ ref }) => ref === cited).map(mark));
    return text.replace(CITATIONS, (refs) => marksOf(refs).join('')).replace(HALF_WRITTEN, '');
  }

  private label(name: string): string {
    if (name === 'hand_off') return this.text('label-hand_off');
    const words = name.replace(/^agent__/, '').replace(/([a-z])([A-Z])/g, '$1 $2');
    const spaced = words
      .replace(/[_-]+/g, ' ')
      .trim()
      .toLowerCase()
      .replace(/\bid\b/g, 'ID');
    return this.override(`label-${name}`) ?? spaced.charAt(0).toUpperCase() + spaced.slice(1);
  }

  private factsOf(values: object): [string, string][] {
    const given = Object.entries(values).filter(([, value]) => value !== null && value !== '');
    return given.map(([name, value]) => [this.label(name), this.valueOf(value)]);
  }

  private valueOf(value: unknown): string {
    if (typeof value === 'boolean') return this.text(value ? 'yes' : 'no');
    if (Array.isArray(value)) return value.map((item) => this.valueOf(item)).join('; ');
    if (typeof value !== 'object' || value === null) return String(value);
    return this.factsOf(value)
      .map((fact) => fact.join(': '))
      .join(', ');
  }
}

function stateOf(part: ChatPart, { metadata, parts }: Message): CallState | null {
  if (isPending(part)) return 'pending';
  if (part.state === 'output-available') return 'done';
  if (part.state === 'output-denied') return 'declined';
  if (part.state === 'output-error')
    return Object.hasOwn(STATE_BY_ERROR, String(part.errorText)) ? STATE_BY_ERROR[String(part.errorText)]! : 'failed';
  if (metadata?.status === 'running') return 'working';
  const awaitsSignIn = parts.some(({ type, id }) => type === 'data-sign-in' && id === part.toolCallId);
  if (awaitsSignIn || part.state === 'approval-requested' || !part.providerExecuted) return 'yours';
  return metadata?.status === 'needs_approval' ? 'staff' : 'working';
}
