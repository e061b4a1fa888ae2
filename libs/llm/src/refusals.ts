import { AttemptError } from './attempt.error.js';

interface Feature {
  /** How a server's refusal names it. */
  refusal: RegExp;
  /** The models that are known to refuse it, and so are never asked. */
  refusedBy?: RegExp;
}

/** What a request can do without, if its model refuses it. The first that a refusal fits is the one that goes. */
const OPTIONAL_PARTS = {
  // Without it the effort is "none". Leaving the effort out would not help, since such a model reasons by default.
  reasoning_with_tools: { refusal: /^(?=[^]*reasoning[_. ]?effort)[^]*(\btools\b|["'`]none["'`])/i },
  reasoning_effort: {
    refusal:
      /reasoning[_. ]?effort|^reasoning\n|(parameter|field|argument)\W+reasoning\b|support (thinking|reasoning)/i,
    refusedBy: /(^|[/:])(gpt-3\.?5|gpt-4|chatgpt-4o)/i,
  },
  stream_options: { refusal: /stream_options|include_usage/ },
  include: {
    refusal: /^include\b|["'`]include["'`]|(parameter|field|argument)\W+include\b|reasoning\.encrypted_content/,
  },
  // These two are about calls in the history that another model made, or that the model wrote as text.
  calls_without_reasoning: {
    refusal: /^(?=[^]*reasoning_content)[^]*(missing|passed back|required)/i,
    refusedBy: /^deepseek-(chat|reasoner|v\d)/i,
  },
  unsigned_calls: { refusal: /thought.?signature/i, refusedBy: /^(models\/)?gemini-[3-9]/i },
  past_reasoning: { refusal: /reasoning_(content|details)|property ["'`]reasoning["'`]|encrypted content/i },
  // Or else one image would fail every later turn of its session.
  images: { refusal: /image|vision|multi-?modal/i },
} satisfies Record<string, Feature>;

export type OptionalPart = keyof typeof OPTIONAL_PARTS;

/** Whether to send a part. Ask only about one that there is to send. */
export type Allows = (part: OptionalPart) => boolean;

const PARTS = Object.entries(OPTIONAL_PARTS) as [OptionalPart, Feature][];

export function knownRefusals(model: string): OptionalPart[] {
  return PARTS.filter(([, { refusedBy }]) => refusedBy?.test(model)).map(([part]) => part);
}

/** Which of the parts that were sent, if any, an error refuses. */
export function refusedPart(error: unknown, sent: Set<OptionalPart>): OptionalPart | undefined {
  if (!(error instanceof AttemptError) || error.code !== 'rejected') return undefined;
  const { status, param } = error.hints;
  if (status !== 400 && status !== 422) return undefined;
  return PARTS.find(([part, { refusal }]) => sent.has(part) && refusal.test(`${param}\n${error.message}`))?.[0];
}
