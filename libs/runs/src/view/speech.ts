// What the protocols that know nothing of steps have in common: a run's text, each word once, and how the run ends.
import { Refusal } from '#core';
import type { Citation } from '../step.types.js';
import type { ShownFrame, ShownStep } from './view.js';

export type SpeechEvent =
  /** `isFirst` marks the start of a reply's text. */
  | { kind: 'text'; text: string; isFirst: boolean }
  /** The text since the last step is no part of the answer. */
  | { kind: 'voided'; error: Refusal }
  | { kind: 'step'; step: ShownStep }
  | { kind: 'quiet' }
  | { kind: 'failed'; error: Refusal }
  | { kind: 'ended'; reply: string; isTruncated: boolean; citations?: Citation[] };

const VOIDING_STEPS = ['llm_retry', 'run_resumed'];

/**
 * It ends with `ended` or `failed`. Up to the step `storedCount` it takes each reply from its step and not from its
 * deltas, so text that was voided before the reader came is never sent.
 */
export async function* speechOf(
  runId: string,
  frames: AsyncIterable<ShownFrame>,
  storedCount: number,
): AsyncGenerator<SpeechEvent, void, void> {
  let lastSeq = 0;
  let sentOfReply = 0;
  let lastReply = '';
  function* say(text: string): Generator<SpeechEvent> {
    if (text) yield { kind: 'text', text, isFirst: !sentOfReply };
    sentOfReply += text.length;
  }

  for await (const frame of frames) {
    if (frame.event === 'heartbeat') yield { kind: 'quiet' };
    else if (frame.event === 'done') return yield { kind: 'failed', error: cancelled(runId) };
    else if (frame.event === 'content_delta') yield* say(lastSeq < storedCount ? '' : frame.data.delta);
    else if (frame.event !== 'tool_call_delta') {
      const step = frame.data;
      lastSeq = step.seq;
      if (step.step_type === 'llm_call') {
        // The rest, if deltas were lost or there were none.
        yield* say(step.payload.content.slice(sentOfReply));
        lastReply = step.payload.content;
      } else if (sentOfReply && VOIDING_STEPS.includes(step.step_type)) {
        yield { kind: 'voided', error: voided(runId) };
      }
      sentOfReply = 0;

      const ending = endingIn(step, runId);
      if (ending?.kind === 'ended' && ending.reply !== lastReply) yield* say(ending.reply);
      yield { kind: 'step', step };
      if (ending) return yield ending;
    }
  }
  const message = 'The server is restarting. The run goes on.';
  yield { kind: 'failed', error: new Refusal('unavailable', 'shutting_down', message, { run_id: runId }) };
}

function endingIn({ step_type, payload }: ShownStep, run_id: string): SpeechEvent | undefined {
  if (step_type === 'final_answer') {
    const citations = payload.citations?.length ? payload.citations : undefined;
    return { kind: 'ended', reply: payload.content, isTruncated: payload.truncated === true, citations };
  }
  if (step_type === 'needs_input') return { kind: 'ended', reply: payload.question, isTruncated: false };
  if (step_type === 'run_cancelled') return { kind: 'failed', error: cancelled(run_id) };
  if (step_type !== 'run_failed') return undefined;
  return { kind: 'failed', error: new Refusal('model_failed', payload.code, payload.message, { run_id }) };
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
