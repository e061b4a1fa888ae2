// What a customer may see. Everything is named here, so a field that is added elsewhere stays hidden.
import { unprivateArguments } from '../calls.js';
import type { Delta } from '../live/frame.js';
import type { RunState } from '../run-reader.js';
import type { Step, StepPayloads, StepType } from '../step.types.js';
import { type StatusBody, statusBodyOf } from './status-body.js';

export const SHOWN_TO_END_USERS = {
  hook: [],
  user_message: ['content', 'reply'],
  memory_recall: [],
  llm_call: ['iteration', 'content', 'tool_calls', 'truncated'],
  llm_retry: ['iteration'],
  needs_approval: ['call_id', 'name', 'parent_call_id', 'approver'],
  approval: ['call_id', 'approved'],
  tool_call: ['call_id', 'name', 'parent_call_id', 'client'],
  waiting: ['call_id', 'name', 'for', 'connection', 'url'],
  signed_in: ['call_id', 'connection'],
  tool_result: ['call_id', 'name', 'error', 'sent'],
  run_resumed: [],
  final_answer: ['content', 'output', 'unanswered', 'truncated', 'citations', 'attachments'],
  needs_input: ['question', 'attachments'],
  run_failed: ['code'],
  run_cancelled: ['partial'],
} as const satisfies { [Type in StepType]: readonly (keyof StepPayloads[Type])[] };

const STATUS_FIELDS = [
  'run_id',
  'session_id',
  'status',
  'step_count',
  'final_answer',
  'truncated',
  'citations',
  'attachments',
  'question',
  'output',
  'created_at',
  'completed_at',
  'agent',
  'agent_version',
  'end_user',
  'trigger',
  'parent_run_id',
  'replaced',
] as const satisfies readonly (keyof StatusBody)[];

const NEUTRAL_MESSAGE = 'The agent could not finish its reply.';

/** What `extrasOf` may add. */
interface Extras {
  needs_approval: Partial<Pick<StepPayloads['needs_approval'], 'arguments'>>;
  tool_call: Partial<Pick<StepPayloads['tool_call'], 'arguments'>>;
  tool_result: { result?: string };
  run_failed: { message: string };
}

type CustomerPayload<Type extends StepType> = Pick<
  StepPayloads[Type],
  (typeof SHOWN_TO_END_USERS)[Type][number] & keyof StepPayloads[Type]
> &
  (Type extends keyof Extras ? Extras[Type] : unknown);

export type CustomerStep = {
  [Type in StepType]: { seq: number; step_type: Type; payload: CustomerPayload<Type>; occurred_at: string };
}[StepType];

export type CustomerStatus = Pick<StatusBody, (typeof STATUS_FIELDS)[number] | 'error' | 'feedback'> & {
  tenant?: string;
};

function pick<T extends object, Key extends keyof T>(whole: T, keys: readonly Key[]): Pick<T, Key> {
  return Object.fromEntries(keys.filter((key) => key in whole).map((key) => [key, whole[key]])) as Pick<T, Key>;
}

function extrasOf({ step_type, payload }: Step): Extras[keyof Extras] {
  if (step_type === 'run_failed') return { message: NEUTRAL_MESSAGE };
  if (step_type === 'needs_approval' || step_type === 'tool_call') {
    const isTheirs = payload.approver === 'user' || (step_type === 'tool_call' && payload.client);
    return payload.visible || isTheirs ? { arguments: unprivateArguments(payload) } : {};
  }
  // An error's text is for the model, and may hold a denial's reason or a backend's stack trace.
  const isToolsOwn = step_type === 'tool_result' && payload.error === null;
  return isToolsOwn && payload.visible ? { result: payload.result } : {};
}

export const END_USER_VIEW = {
  status(run: RunState): CustomerStatus {
    const whole = statusBodyOf(run);
    return {
      ...pick(whole, STATUS_FIELDS),
      tenant: run.tenant ?? undefined,
      error: whole.error && { code: whole.error.code, message: NEUTRAL_MESSAGE },
      feedback: run.is_rated_by_customer ? run.feedback : null,
    };
  },

  step(step: Step): CustomerStep {
    const { seq, step_type, occurred_at } = step;
    const listed = pick(step.payload as Record<string, unknown>, SHOWN_TO_END_USERS[step_type]);
    return { seq, step_type, payload: { ...listed, ...extrasOf(step) }, occurred_at } as CustomerStep;
  },

  delta({ event, data }: Delta): Delta {
    if (event === 'tool_progress') return { event, data: { call_id: data.call_id, text: data.text } };
    const { iteration } = data;
    if (event === 'content_delta') return { event, data: { iteration, delta: data.delta } };
    // A call's text holds the model's thought, even if the tool is visible.
    return { event, data: { iteration, index: data.index, name: data.name, delta: '' } };
  },
};
