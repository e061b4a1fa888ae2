import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { AttemptError } from './attempt.error.js';

interface Feature {
  /** How a server's refusal names it. */
  refusal?: RegExp;
  /** The models that are known to refuse it, and so are never asked. */
  refusedBy?: RegExp;
  /** A refusal may be the fault of one conversation, and so says nothing of the next. */
  isLocal?: true;
}

/** What a request can do without, if its model refuses it. The first that a refusal fits is the one that goes. */
const OPTIONAL_PARTS = {
  // These come before reasoning, which their refusals often name as the cause.
  temperature: { refusal: /temperature/i },
  top_p: { refusal: /top_?p\b/i },
  output_schema: {
    refusal:
      /response_?(format|schema|mime)|text\.format|output_(config\.)?format|json.?(schema|mode)|response mime type|grammar|tool_choice|schemas? (is too complex|contains? too many)|failed to generate json/i,
  },
  // Servers of open weights enforce a schema by a grammar, which leaves the model no way to call a tool.
  schema_with_tools: { refusedBy: /llama|qwen|qwq|mi[sx]tral|granite|gemma|phi-?\d|deepseek|gpt-oss|glm|kimi|hermes/i },
  // Without it the cap is sent as max_completion_tokens.
  max_tokens: { refusal: /max_completion_tokens/, refusedBy: /(^|\/)(gpt-[5-9]|o\d)/i },
  output_cap: { refusal: /max_?(completion_|output_?)?tokens/i },
  prompt_cache_key: { refusal: /prompt_cache_key/ },
  cache_control: { refusal: /cache_control/ },
  // Claude wants its own thinking before the calls that it is answering, and another model's calls have none.
  thinking_after_calls: { refusal: /expected .?thinking|must start with a thinking/i, isLocal: true },
  // These models always think, and refuse their own earlier thinking once the prompt, tools or history have changed.
  bound_thinking: {
    refusal: /block_binding|prefix_mismatch|anthropic-beta/i,
    refusedBy: /^(?!.*claude-(fable-5[-.][1-9]|(opus|sonnet)-5[-.]5))/,
  },
  // Reasoning that was sealed under an old key, or for a history that has since been cut.
  signed_thinking: { refusal: /signature.*thinking|thinking.*(signature|block)/i, isLocal: true },
  // Without it thinking has a budget of tokens.
  adaptive_thinking: {
    refusal: /adaptive|\beffort\b/i,
    refusedBy: /claude-(3|(opus|sonnet|haiku)-4(?![-.][6-9]))/,
  },
  thinking: { refusal: /thinking/i, refusedBy: /claude-3(?![-.]7)/ },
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
  past_reasoning: {
    refusal: /reasoning_(content|details)|property ["'`]reasoning["'`]|encrypted content/i,
    isLocal: true,
  },
} satisfies Record<string, Feature>;

export type OptionalPart = keyof typeof OPTIONAL_PARTS;

/**
 * Whether to send a part. Ask only about one that there is to send. A refusal counts only for the same `value`, so
 * that one agent's setting, or one caller's schema, costs no other its own.
 */
export type Allows = (part: OptionalPart, value?: unknown) => boolean;

/** The parts of one request, each with the key under which its refusal is kept. */
export type SentParts = Map<OptionalPart, string>;

const FEATURES: Record<OptionalPart, Feature> = OPTIONAL_PARTS;
const PARTS = Object.keys(FEATURES) as OptionalPart[];
const MOST_REMEMBERED = 1000;

/** A server took a part, but has shown that it will do harm with it. */
export class PartMisused extends Error {
  constructor(readonly part: OptionalPart) {
    super(part);
  }
}

/** What one model is known to refuse. */
export class Refusals {
  private readonly known: Set<OptionalPart>;
  private readonly learned = new LRUCache<string, true>({ max: MOST_REMEMBERED });

  constructor(model: string) {
    this.known = new Set(PARTS.filter((part) => FEATURES[part].refusedBy?.test(model)));
  }

  /** Notes in `sent` what it allows. A refusal is judged by that, whatever other calls have learned meanwhile. */
  allowing(sent: SentParts, dropped: SentParts): Allows {
    return (part, value) => {
      const key = keyOf(part, value);
      if (this.known.has(part) || dropped.has(part) || this.learned.get(key)) return false;
      sent.set(part, key);
      return true;
    };
  }

  /** Gives the parts that are news. */
  remember(dropped: SentParts): OptionalPart[] {
    const news = [...dropped].filter(([part, key]) => !FEATURES[part].isLocal && !this.learned.has(key));
    for (const [, key] of news) this.learned.set(key, true);
    return news.map(([part]) => part);
  }
}

/** Which of the parts that were sent, if any, an error refuses. */
export function refusedPart(error: unknown, sent: SentParts): OptionalPart | undefined {
  if (error instanceof PartMisused) return error.part;
  if (!(error instanceof AttemptError) || error.code !== 'rejected') return undefined;
  const { status, param } = error.hints;
  if (status !== 400 && status !== 422) return undefined;
  return PARTS.find((part) => sent.has(part) && FEATURES[part].refusal?.test(`${param}\n${error.message}`));
}

function keyOf(part: OptionalPart, value: unknown): string {
  return value === undefined ? part : `${part} ${createHash('sha256').update(JSON.stringify(value)).digest('base64')}`;
}
