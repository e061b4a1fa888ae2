import { workflowIn } from '#config';
import type { Feedback } from '../run.entity.js';
import type { RunState } from '../run-reader.js';
import {
  type Attachment,
  type Citation,
  filesOf,
  type RunStatus,
  type StepPayloads,
  type Trigger,
} from '../step.types.js';

/** A run as staff and its own account see it. */
export interface StatusBody {
  run_id: string;
  session_id: string;
  status: RunStatus;
  tokens_used: number;
  reasoning_tokens: number;
  step_count: number;
  final_answer: string | null;
  truncated: boolean;
  citations: Citation[];
  /** The files that its tools made for the user. */
  attachments: Attachment[];
  question: string | null;
  output: unknown;
  error: StepPayloads['run_failed'] | null;
  created_at: Date;
  completed_at: Date | null;
  agent: string | null;
  agent_version: string | null;
  /** Set in the place of those two. */
  workflow: string | null;
  end_user: string | null;
  tenant: string | null;
  variant: string | null;
  trigger: Trigger;
  parent_run_id: string | null;
  replaced: boolean;
  feedback: Feedback | null;
  /** Only for staff. */
  staff_feedback?: Feedback | null;
  cached_tokens: number;
  cost_usd: number | null;
}

export function statusBodyOf(run: RunState): StatusBody {
  const { ending } = run;
  const workflow = workflowIn(run.agent) ?? null;
  const agent = workflow ? null : run.agent;
  const answer = ending?.step_type === 'final_answer' && !ending.payload.unanswered ? ending.payload : undefined;
  return {
    run_id: run.id,
    session_id: run.session_id,
    status: run.status,
    tokens_used: run.tokens_used,
    reasoning_tokens: run.reasoning_tokens,
    step_count: run.step_count,
    final_answer: answer?.content ?? null,
    truncated: answer?.truncated ?? false,
    citations: answer?.citations ?? [],
    attachments: filesOf(ending) ?? [],
    question: ending?.step_type === 'needs_input' ? ending.payload.question : null,
    output: answer?.output ?? null,
    error: ending?.step_type === 'run_failed' ? ending.payload : null,
    created_at: run.created_at,
    completed_at: run.completed_at,
    agent,
    agent_version: agent === null ? null : run.spec_id,
    workflow,
    end_user: run.end_user,
    tenant: run.tenant,
    variant: run.variant,
    trigger: run.trigger,
    parent_run_id: run.parent_run_id,
    replaced: run.replaced,
    feedback: run.feedback,
    staff_feedback: run.staff_feedback,
    cached_tokens: run.cached_tokens,
    cost_usd: run.cost_usd,
  };
}
