import type { ModelChoice } from '#config';

export type JsonSchema = Record<string, unknown>;

export interface ToolSpec {
  name: string;
  description: string;
  parameters: JsonSchema;
}

export interface ToolCall {
  /** Minted by us: nine letters and digits, which every provider accepts. */
  id: string;
  name: string;
  /** As the model wrote them, so perhaps not JSON. */
  arguments: string;
}

/** Reasoning and signatures that only the model that made them can read. Plain JSON, stored with the reply. */
export interface Opaque {
  /** Identifies the model and its endpoint. No other is sent `data`. */
  origin: string;
  data: unknown;
}

export interface SystemMessage {
  role: 'system';
  content: string;
  /** How much of its start is the same in other sessions, and so worth caching apart. */
  sharedLength?: number;
}

export interface AssistantMessage {
  role: 'assistant';
  content: string;
  calls: ToolCall[];
  opaque?: Opaque;
}

export interface UserMessage {
  role: 'user';
  content: string;
  /** Data URLs. */
  images?: string[];
}

/** What an image is counted as. Providers scale a large one down, to about this many. */
export const IMAGE_TOKENS = 1600;

export type Message =
  SystemMessage | UserMessage | { role: 'tool'; callId: string; content: string } | AssistantMessage;

export interface ModelRequest {
  messages: Message[];
  tools: ToolSpec[];
  /** What a reply without calls must fit. `isDue` says that the model has tried already, and only this is left to do. */
  output?: { schema: JsonSchema; isDue: boolean };
  /** Shared by requests that extend each other. Unset if no other will, so that nothing is paid to cache this one. */
  cacheKey?: string;
}

/** `input` includes `cached` and `cacheWrite`, and `output` includes `reasoning`. */
export interface Usage {
  input: number;
  cached: number;
  cacheWrite: number;
  output: number;
  reasoning: number;
}

/** A fragment of a reply that is still being written. `index` counts the reply's calls from 0. */
export type Piece = { kind: 'content'; delta: string } | { kind: 'call'; index: number; name: string; delta: string };

export interface Reply {
  /** The name that the provider knows the model by, or `offline`. */
  model: string;
  content: string;
  calls: ToolCall[];
  opaque?: Opaque;
  /** The model did not stop of its own accord: a limit, a filter or its server cut it off. */
  isTruncated: boolean;
  /** Estimated from the text when the provider reports none. */
  usage: Usage;
  /** Unset if the model's price is unknown. */
  costUsd?: number;
}

export type Spend = Pick<Reply, 'model' | 'usage' | 'costUsd'>;

/** Counts what a model was paid for. It never rejects. */
export type Meter = (spend: Spend) => Promise<void>;

export interface FailedAttempt {
  model: string;
  /** A short stable word, such as `rate_limited`. */
  code: string;
  /** What the provider answered, with secrets blanked. */
  message: string;
}

/** The ring starts at `model`, and `settings` hold for every model of it. */
export interface ModelCall extends ModelChoice {
  /** Asked again for each attempt, with the input tokens that its model takes. */
  request(contextTokens: number, isFallback?: boolean): ModelRequest | Promise<ModelRequest>;
  /** Makes the next `request()` smaller after an overflow. False if nothing more can go. */
  shrink?(): boolean;
  signal: AbortSignal;
  /** Never called when `STREAM_TOKENS` is false. */
  onPiece?(piece: Piece): void;
  /** Called once for every attempt that fails, the last included, and for thinking that was sent as text. It voids the pieces sent so far. */
  onFailedAttempt?(attempt: FailedAttempt): void;
  /** Given each attempt that began and gave no reply. The reply itself is its caller's to count. */
  meter?: Meter;
}

/** No model gave a usable reply. The message says what each one answered. */
export class ModelFailure extends Error {
  constructor(
    readonly code: 'llm_unavailable' | 'llm_timeout' | 'llm_rejected' | 'empty_reply',
    message: string,
  ) {
    super(message);
  }
}
