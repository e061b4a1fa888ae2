import type { Opaque, ToolCall, ToolSpec } from '#llm';

export const RUN_STATUSES = [
  'queued',
  'running',
  'needs_approval',
  'waiting',
  'completed',
  'needs_input',
  'failed',
  'cancelled',
] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

/** What started a run. One whose trigger is `background` is a single call, and lists leave it out. */
export const TRIGGERS = ['message', 'result', 'schedule', 'agent', 'background'] as const;
export type Trigger = (typeof TRIGGERS)[number];

/** What a call can wait for, other than a decision. */
export const WAIT_KINDS = ['client', 'callback', 'agent'] as const;
export type WaitKind = (typeof WAIT_KINDS)[number];

export const GROUNDING_MODES = ['off', 'declared', 'verified'] as const;
export type GroundingMode = (typeof GROUNDING_MODES)[number];

export const ANSWER_MODES = ['traced', 'verified'] as const;
export type AnswerMode = (typeof ANSWER_MODES)[number];

export const TOOL_ERROR_CODES = [
  'unknown_tool',
  'invalid_arguments',
  'assumed',
  'ungrounded',
  'untrusted_source',
  'repeated',
  'timeout',
  'failed',
  'denied',
  'cancelled',
  'outcome_unknown',
  'pending',
] as const;
export type ToolErrorCode = (typeof TOOL_ERROR_CODES)[number];

/** Whether a call had its effect: certainly not, as far as its tool says, or nobody can know. */
export const OUTCOMES = ['none', 'done', 'unknown'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export type Approver = 'staff' | 'user';

export type Arguments = Record<string, unknown>;

/**
 * `text` is the source's own spelling of the value, if that differs. A user's message with no `run_id` is this run's,
 * and with a `seq` the user's words are the result of a client tool.
 */
export type Source = { text?: string } & (
  | { kind: 'user'; run_id?: string; seq?: number }
  | { kind: 'tool_result' | 'knowledge'; run_id: string; seq: number }
  | { kind: 'file'; file_id: string }
  | { kind: 'memory'; memory_id: string }
  | { kind: 'system' | 'schema' }
);

/** An identifier or figure in a call's arguments, at a JSON Pointer, and where it came from. */
export interface Receipt {
  path: string;
  value: string;
  source: Source | null;
}

/** An identifier or figure in an answer, from `start` up to `end` in UTF-16 units, and where it came from. */
export interface AnswerReceipt {
  value: string;
  start: number;
  end: number;
  source: Source | null;
}

/** A passage of a knowledge base that an answer cites as `[ref]`. */
export interface Citation {
  ref: string;
  document_id: string;
  title: string;
  url: string | null;
}

/** A tool's policy as it applied to one call. It is stored, so that a replay shows what the live stream did. */
interface CallPolicy {
  /** Who decides. Only for a call that asks, in an agent's session. */
  approver?: Approver;
  /** The end user may see the arguments and the result. */
  visible?: true;
  /** The arguments that the server filled in. */
  bound?: string[];
}

/** What a client or a service sends to end a wait. */
export type SentResult = { result: unknown } | { error: string };

export interface StepPayloads {
  memory_recall: { memory_ids: string[] };
  llm_call: {
    iteration: number;
    model: string;
    content: string;
    tool_calls: string[];
    tokens_used: number;
    input_tokens: number;
    reasoning_tokens: number;
    /** Part of `input_tokens`. Unset if there were none. */
    cached_tokens?: number;
    /** Another part of `input_tokens`: what the provider wrote to its cache. Unset if there were none. */
    cache_write_tokens?: number;
    /** Unset if the model's price is unknown. */
    cost_usd?: number;
    duration_ms: number;
    /** The model was cut off before it had finished. */
    truncated?: true;
    /** The text of a verified agent that did not pass. `content` is then empty. */
    withheld?: string;
    /** The values without a source, for which that happened. */
    unsourced?: string[];
  };
  llm_retry: { iteration: number; model: string; code: string; message: string };
  needs_approval: { call_id: string; name: string; arguments: Arguments; provenance: Receipt[] } & CallPolicy;
  approval: {
    call_id: string;
    approved: boolean;
    /** For the model. */
    reason: string | null;
    /** For staff. */
    note?: string;
    decided_by?: string;
    /** Unset on the decisions of older releases. */
    decided_as?: Approver;
  };
  tool_call: {
    call_id: string;
    name: string;
    arguments: Arguments | null;
    raw_arguments?: string;
    thought: string | null;
    grounding: string | null;
    provenance: Receipt[];
    /** The tool is a client's. */
    client?: true;
  } & CallPolicy;
  waiting: {
    call_id: string;
    name: string;
    for: WaitKind;
    /** The child run. */
    run_id?: string;
    expires_at?: string;
  };
  tool_result: {
    call_id: string;
    name: string;
    result: string;
    error: ToolErrorCode | null;
    duration_ms: number;
    outcome: Outcome;
    /** The child run that gave this result, or the background call that will give the real one. */
    run_id?: string;
    /** What that child, and its own children, used. */
    tokens_used?: number;
    /** A client tool's result or error, as it was sent. */
    sent?: SentResult;
    /** The values in a child's answer that had a source, as that spells them. */
    sourced?: string[];
    /** The passages that a child's answer cites. */
    citations?: Citation[];
    /** The base that was searched. */
    knowledge?: string;
  } & Pick<CallPolicy, 'visible'>;
  run_resumed: { attempt: number };
  final_answer: {
    content: string;
    output?: unknown;
    truncated?: true;
    provenance?: AnswerReceipt[];
    citations?: Citation[];
  };
  needs_input: { question: string; provenance?: AnswerReceipt[] };
  run_failed: { code: string; message: string };
  run_cancelled: Record<string, never>;
}

export const STEP_TYPES = [
  'memory_recall',
  'llm_call',
  'llm_retry',
  'needs_approval',
  'approval',
  'tool_call',
  'waiting',
  'tool_result',
  'run_resumed',
  'final_answer',
  'needs_input',
  'run_failed',
  'run_cancelled',
] as const;
export type StepType = (typeof STEP_TYPES)[number];

/** The rest of a model's reply. It is stored with its `llm_call` for the model's sake, and no client sees it. */
export interface ReplyDetail {
  calls: ToolCall[];
  opaque?: Opaque;
  /** Under `output_schema`, a reply without calls has one of these two: its value, or why it was sent back. */
  output?: unknown;
  objection?: string;
  /** Why a verified agent's answer or question was sent back. */
  ungrounded?: string;
}

/** What is stored with a step for the server's own use. */
interface StepDetails {
  llm_call: ReplyDetail;
  tool_call: {
    /** The secret in the address at which this call's result is expected. */
    callbackKey?: string;
    /** That of an identical call before it, which may have acted. */
    idempotencyKey?: string;
  };
}

/** A call that a run of its own makes, so that the conversation need not wait for it. */
export interface BackgroundCall extends ToolCall {
  provenance: Receipt[];
  /** The source rules that it has passed. */
  rules?: Record<string, string[]>;
}

/** A call of another run, and how it ended. `run_id` and `seq` are those of its `tool_result`, if it has one. */
export interface PastCall extends ToolResult {
  name: string;
  arguments: Arguments | null;
  run_id: string;
  seq?: number;
  /** What the person who approved it told the model. */
  reason?: string;
  /** Set on a replaced run's outcome if the run that made its call is still in the conversation. */
  is_awaited?: true;
}

export type ToolResult = Omit<StepPayloads['tool_result'], 'call_id' | 'name' | 'duration_ms' | 'visible'>;

/** A run that begins in the same commit as the step that names it, in a session of its own. */
export interface InnerRun {
  id: string;
  trigger: 'agent' | 'background';
  /** Unset for a background call, which keeps those of its parent. */
  agent?: string;
  spec_id?: string;
  message: string;
  options: RunOptions;
  /** Tells a background call from others. */
  fingerprint?: string;
}

/** An earlier exchange, as a stateless request tells it. */
export interface GivenTurn {
  message: string;
  attachments?: Attachment[];
  reply: string;
}

export interface RunOptions {
  max_iterations?: number;
  max_tokens?: number;
  output_schema?: Record<string, unknown>;
  attachments?: Attachment[];
  /** An account's system message, which follows the prompt. */
  instructions?: string;
  /** More of the user's words, for this run alone. They are no part of the session's messages. */
  preface?: string;
  /** The conversation before the message, in place of the session's own. */
  history?: GivenTurn[];
  /** Client tools that the request brought. */
  client_tools?: ToolSpec[];
  /** For the protocols that have no way to send a result. */
  no_client_tools?: true;
  /** In a child run, the call of its parent's that waits for it. */
  parent_call_id?: string;
  /** The whole work of a run whose trigger is `background`. */
  call?: BackgroundCall;
  /** What the model is told in a run whose trigger is `result`. */
  outcome?: PastCall;
}

/** A file of a message. It is still listed once the file has been deleted. */
export interface Attachment {
  id: string;
  name: string;
  media_type: string;
}

export type NewStep<T extends StepType = StepType> = {
  [Type in T]: {
    step_type: Type;
    payload: StepPayloads[Type];
    detail?: (Type extends keyof StepDetails ? StepDetails[Type] : never) | null;
    starts?: InnerRun;
  };
}[T];

export type Step<T extends StepType = StepType> = NewStep<T> & { seq: number; occurred_at: string };

export const ENDINGS = {
  final_answer: 'completed',
  needs_input: 'needs_input',
  run_failed: 'failed',
  run_cancelled: 'cancelled',
} as const satisfies Partial<Record<StepType, RunStatus>>;

export type Ending = NewStep<keyof typeof ENDINGS>;

/** The status that a step of this type ends its run with, if it ends it. */
export function endingStatus(type: string): RunStatus | undefined {
  return (ENDINGS as Partial<Record<string, RunStatus>>)[type];
}

export function recalledIds(steps: readonly NewStep[]): string[] {
  return steps.flatMap((step) => (step.step_type === 'memory_recall' ? step.payload.memory_ids : []));
}

/** What the agent said to the user: its answer or its question. */
export function replyOf(ending: NewStep | null | undefined): string | undefined {
  if (ending?.step_type === 'final_answer') return ending.payload.content;
  return ending?.step_type === 'needs_input' ? ending.payload.question : undefined;
}
