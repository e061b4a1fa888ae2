import { Refusal } from '#errors';
import type { ShownFrame, ShownStep } from './view.js';

export type ReplyEvent =
  | { kind: 'text'; text: string }
  | { kind: 'voided'; error: Refusal }
  | { kind: 'quiet' }
  | { kind: 'failed'; error: Refusal }
  | ({ kind: 'ended' } & WholeReply);

export interface WholeReply {
  reply: string;
  /** Unset if the caller may not see it. */
  usage?: Usage;
  isTruncated: boolean;
}

interface Usage {
  input: number;
  output: number;
  reasoning: number;
}

const VOIDING_STEPS = ['llm_retry', 'run_resumed'];

/** A run as plain text: all that the model says, with a blank line between replies. It ends with `ended` or `failed`. */
export async function* replyEvents(
  runId: string,
  frames: AsyncIterable<ShownFrame>,
): AsyncGenerator<ReplyEvent, void, void> {
  let usage: Usage | undefined;
  let hasSpoken = false;
  let sentOfReply = 0;
  let lastReply = '';
  function* say(text: string): Generator<ReplyEvent> {
    if (text) yield { kind: 'text', text: hasSpoken && !sentOfReply ? `\n\n${text}` : text };
    hasSpoken ||= text !== '';
    sentOfReply += text.length;
  }

  for await (const frame of frames) {
    if (frame.event === 'heartbeat') yield { kind: 'quiet' };
    else if (frame.event === 'content_delta') yield* say(frame.data.delta);
    else if (frame.event === 'done') return yield { kind: 'failed', error: cancelled(runId) };
    else if (frame.event !== 'tool_call_delta') {
      const step = frame.data;
      if (step.step_type === 'llm_call') {
        // The rest, if deltas were lost or there were none.
        yield* say(step.payload.content.slice(sentOfReply));
        lastReply = step.payload.content;
        if ('tokens_used' in step.payload) usage = addUsage(step.payload, usage);
      } else if (sentOfReply && VOIDING_STEPS.includes(step.step_type)) {
        yield { kind: 'voided', error: voided(runId) };
      }
      sentOfReply = 0;

      const error = failureIn(step, runId);
      if (error) return yield { kind: 'failed', error };
      const ending = replyIn(step);
      if (!ending) continue;
      if (ending.reply !== lastReply) yield* say(ending.reply);
      return yield { kind: 'ended', ...ending, usage };
    }
  }
  const message = 'The server is restarting. The run goes on.';
  yield { kind: 'failed', error: new Refusal('unavailable', 'shutting_down', message, { run_id: runId }) };
}

function addUsage(
  reply: Record<'tokens_used' | 'input_tokens' | 'reasoning_tokens', number>,
  { input, output, reasoning }: Usage = { input: 0, output: 0, reasoning: 0 },
): Usage {
  return {
    input: input + reply.input_tokens,
    output: output + reply.tokens_used - reply.input_tokens,
    reasoning: reasoning + reply.reasoning_tokens,
  };
}

function replyIn(step: ShownStep): WholeReply | undefined {
  if (step.step_type === 'needs_input') return { reply: step.payload.question, isTruncated: false };
  if (step.step_type !== 'final_answer') return undefined;
  return { reply: step.payload.content, isTruncated: step.payload.truncated === true };
}

function failureIn(step: ShownStep, run_id: string): Refusal | undefined {
  if (step.step_type === 'run_failed')
    return new Refusal('model_failed', step.payload.code, step.payload.message, { run_id });
  if (step.step_type === 'run_cancelled') return cancelled(run_id);
  if (step.step_type === 'waiting' && step.payload.for === 'client') {
    const { call_id, name } = step.payload;
    const message = `Run ${run_id} is waiting for the result of the client tool ${name}.`;
    return new Refusal('conflict', 'needs_result', message, { run_id, call_id });
  }
  if (step.step_type !== 'needs_approval') return undefined;
  const { call_id, name } = step.payload;
  const message = `Run ${run_id} is waiting for a decision on a call of ${name}.`;
  return new Refusal('conflict', 'needs_approval', message, { run_id, call_id });
}

function cancelled(run_id: string): Refusal {
  return new Refusal('conflict', 'run_cancelled', 'The run was cancelled.', { run_id });
}

function voided(run_id: string): Refusal {
  return new Refusal(
    'model_failed',
    'text_voided',
    "The model had to start its reply again, so the last text is void. The run goes on, and its reply will be in the session's messages.",
    { run_id },
  );
}
