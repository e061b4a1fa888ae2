import { Refusal } from '#core';
import type { OpenApproval } from '../run-reader.js';
import type { Citation } from '../step.types.js';
import type { SpeechEvent } from './speech.js';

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
  /** Unset if there are none. */
  citations?: Citation[];
}

interface Usage {
  input: number;
  output: number;
  reasoning: number;
}

/**
 * A run as plain text: all that the model says, with a blank line between replies. It ends with `ended` or `failed`.
 * `awaitsDecision` tells an open approval from one that was decided, or that ended with its run.
 */
export async function* replyEvents(
  runId: string,
  speech: AsyncIterable<SpeechEvent>,
  awaitsDecision: (callId: string) => boolean,
  findChildsApproval: () => Promise<OpenApproval | undefined>,
): AsyncGenerator<ReplyEvent, void, void> {
  let usage: Usage | undefined;
  let hasSpoken = false;
  for await (const event of speech) {
    // A child's approval adds no step to this run, so it is looked for whenever this one waits.
    const isWaiting = event.kind === 'quiet' || (event.kind === 'step' && event.step.step_type === 'waiting');
    const approval = isWaiting && (await findChildsApproval());
    if (approval) return yield { kind: 'failed', error: needsApproval(approval.run_id, approval) };
    if (event.kind === 'text') {
      yield { kind: 'text', text: hasSpoken && event.isFirst ? `\n\n${event.text}` : event.text };
      hasSpoken = true;
    } else if (event.kind === 'ended') yield { ...event, usage };
    else if (event.kind !== 'step') yield event;
    else if (event.step.step_type === 'llm_call' && 'tokens_used' in event.step.payload) {
      usage = addUsage(event.step.payload, usage);
    } else if (event.step.step_type === 'needs_approval' && awaitsDecision(event.step.payload.call_id)) {
      return yield { kind: 'failed', error: needsApproval(runId, event.step.payload) };
    }
  }
}

function needsApproval(run_id: string, { call_id, name }: { call_id: string; name: string }): Refusal {
  const message = `Run ${run_id} is waiting for a decision on a call of ${name}.`;
  return new Refusal('conflict', 'needs_approval', message, { run_id, call_id });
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
