import type { z } from 'zod';
import type { Opaque, ToolCall, ToolSpec } from '#llm';
import type { ANSWER_RECEIPT, ATTACHMENT, CITATION, PAYLOADS, RECEIPT } from './step.schemas.js';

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

/** What started a run. One whose trigger is `background` is a single call, and `staff` is only their reply. Lists leave both out. */
export const TRIGGERS = ['message', 'result', 'schedule', 'agent', 'background', 'staff', 'workflow'] as const;
export type Trigger = (typeof TRIGGERS)[number];

export const GROUNDING_MODES = ['off', 'declared', 'verified'] as const;
export type GroundingMode = (typeof GROUNDING_MODES)[number];

export const ANSWER_MODES = ['traced', 'verified'] as const;
export type AnswerMode = (typeof ANSWER_MODES)[number];

export type Arguments = Record<string, unknown>;

export type StepType = keyof typeof PAYLOADS;
export type StepPayloads = { [Type in StepType]: z.infer<(typeof PAYLOADS)[Type]> };

export type Receipt = z.infer<typeof RECEIPT>;
export type AnswerReceipt = z.infer<typeof ANSWER_RECEIPT>;
export type Source = NonNullable<Receipt['source']>;
export type Attachment = z.infer<typeof ATTACHMENT>;
export type Citation = z.infer<typeof CITATION>;
export type Approver = NonNullable<StepPayloads['needs_approval']['approver']>;
export type Outcome = ToolResult['outcome'];
export type ToolErrorCode = NonNullable<ToolResult['error']>;
/** What a client or a service sends to end a wait. */
export type SentResult = NonNullable<ToolResult['sent']>;

/** The rest of a model's reply. It is stored with its `llm_call` for the model's sake, and no client sees it. */
export interface ReplyDetail {
  calls: ToolCall[];
  opaque?: Opaque;
  /** Under `output_schema`, a reply without calls has one of these two: its value, or why it was sent back. */
  output?: unknown;
  objection?: string;
  /** Why a verified agent's answer or question was sent back. */
  ungrounded?: string;
  /** Why the team's `reply` function sent one back. */
  retry?: string;
}

/** What is stored with a step for the server's own use. */
interface StepDetails {
  llm_call: ReplyDetail;
  /** `overtaken` is the reply that would have ended the run, had this message not come. */
  user_message: { overtaken?: string };
  tool_call: {
    /** The secret in the address at which this call's result is expected. */
    callbackKey?: string;
    /** That of an identical call before it, which may have acted. */
    idempotencyKey?: string;
    /** Of what a script asked for, which its replay must ask for too. */
    fingerprint?: string;
  };
}

/** A call that a run of its own makes, so that the conversation need not wait for it. */
export interface BackgroundCall extends ToolCall {
  provenance: Receipt[];
  /** The source rules that it has passed. */
  rules?: Record<string, string[]>;
  /** Whether the team's functions asked for an approval. They have spoken, and are not asked again. */
  asks?: boolean;
}

/** A call of another run, and how it ended. `run_id` and `seq` are those of its `tool_result`, if it has one. */
export interface PastCall extends ToolResult {
  name: string;
  arguments: Arguments | null;
  run_id: string;
  seq?: number;
  /** Set on a background call's outcome. */
  call_id?: string;
  /** The `approval` step, if staff changed the arguments. */
  edited_at?: number;
  /** What the person who approved it told the model. */
  reason?: string;
  /** Set on a replaced run's outcome if the run that made its call is still in the conversation. */
  is_awaited?: true;
  /** Set if a script made it. */
  parent_call_id?: string;
}

export type ToolResult = Omit<
  StepPayloads['tool_result'],
  'call_id' | 'name' | 'parent_call_id' | 'step' | 'duration_ms' | 'visible'
>;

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

export const MAX_CONTEXT_BYTES = 8000;

export interface RunOptions {
  max_iterations?: number;
  max_tokens?: number;
  output_schema?: Record<string, unknown>;
  attachments?: Attachment[];
  /** The client's own, for the team's functions and tools. */
  context?: Record<string, unknown>;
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
  /** For a program that waits for its output, and can answer no question. */
  no_questions?: true;
  /** What an AG-UI client calls the request that made this run. */
  client_run_id?: string;
  /** Who wrote a message whose trigger is `staff`. */
  author?: { id: string; name: string | null };
  /** In a child run, the call of its parent's that waits for it. */
  parent_call_id?: string;
  /** Set if that parent is a workflow. Its message is then the team's own words, and no model's. */
  is_step?: true;
  /** The whole work of a workflow's run. */
  workflow?: { name: string; input: unknown };
  /** The whole work of a run whose trigger is `background`. */
  call?: BackgroundCall;
  /** What the model is told in a run whose trigger is `result`. */
  outcome?: PastCall;
}

export type NewStep<T extends StepType = StepType> = {
  [Type in T]: {
    step_type: Type;
    payload: StepPayloads[Type];
    detail?: (Type extends keyof StepDetails ? StepDetails[Type] : never) | null;
    starts?: InnerRun;
    /** The reason for which its conversation goes to staff, in the same commit. */
    handsOff?: string;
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
  if (ending?.step_type === 'final_answer') return ending.payload.unanswered ? undefined : ending.payload.content;
  return ending?.step_type === 'needs_input' ? ending.payload.question : undefined;
}

/** The files that go with that reply. */
export function filesOf(ending: NewStep | null | undefined): Attachment[] | undefined {
  return ending && 'attachments' in ending.payload ? ending.payload.attachments : undefined;
}

export const UNANSWERED: Ending = { step_type: 'final_answer', payload: { content: '', unanswered: true } };

export function isUnanswered(step: NewStep | null | undefined): boolean {
  return step?.step_type === 'final_answer' && step.payload.unanswered === true;
}
