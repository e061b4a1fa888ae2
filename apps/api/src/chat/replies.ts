import { Injectable } from '@nestjs/common';
import type { Response } from 'express';
import type { Caller } from '#auth';
import { Refusal } from '#errors';
import { replyOf, RunReader, type RunState, RunStreams, RunSubmitter, START, type Step } from '#runs';
import { requestIdOf } from '../http/request-tracking.js';

export type ReplyEvent =
  | { kind: 'text'; text: string }
  | { kind: 'voided'; error: Refusal }
  | { kind: 'quiet' }
  | { kind: 'failed'; error: Refusal }
  | ({ kind: 'ended' } & WholeReply);

export interface WholeReply {
  reply: string;
  usage: Usage;
  isTruncated: boolean;
}

export interface Usage {
  input: number;
  output: number;
  reasoning: number;
}

const VOIDING_STEPS = ['llm_retry', 'run_resumed'];

/** A run as plain text, for the APIs that know nothing of steps. */
@Injectable()
export class Replies {
  constructor(
    private readonly submitter: RunSubmitter,
    private readonly reader: RunReader,
    private readonly streams: RunStreams,
  ) {}

  async submit(
    caller: Caller,
    sessionId: string,
    message: string,
    response: Response,
  ): Promise<RunState & { turn: number }> {
    const { id, turn } = await this.submitter.submit(caller, sessionId, {
      message,
      onBusy: 'queue',
      options: {},
      requestId: requestIdOf(response),
    });
    return { ...(await this.reader.find(caller, id)), turn };
  }

  /** Waits for the agent's answer or question. Nothing has been sent, so voided text doesn't matter. */
  async whole(run: RunState, response: Response): Promise<WholeReply> {
    const closed = new AbortController();
    response.once('close', () => closed.abort());
    for await (const event of this.follow(run, closed.signal)) {
      if (event.kind === 'ended') return event;
      if (event.kind === 'failed') throw event.error;
    }
    throw new Error('A reply ended without an outcome.');
  }

  /** All that the model says, narration too, with a blank line between replies. It ends with `ended` or `failed`. */
  async *follow(run: RunState, signal: AbortSignal): AsyncGenerator<ReplyEvent, void, void> {
    const usage: Usage = { input: 0, output: 0, reasoning: 0 };
    let hasSpoken = false;
    let sentOfReply = 0;
    let lastReply = '';
    function* say(text: string): Generator<ReplyEvent> {
      if (text) yield { kind: 'text', text: hasSpoken && !sentOfReply ? `\n\n${text}` : text };
      hasSpoken ||= text !== '';
      sentOfReply += text.length;
    }

    for await (const frame of this.streams.follow(run, START, signal)) {
      if (frame.event === 'heartbeat') yield { kind: 'quiet' };
      else if (frame.event === 'content_delta') yield* say(frame.data.delta);
      else if (frame.event === 'done') return yield { kind: 'failed', error: cancelled(run.id) };
      else if (frame.event !== 'tool_call_delta') {
        const step = frame.data;
        if (step.step_type === 'llm_call') {
          // The rest, if deltas were lost or there were none.
          yield* say(step.payload.content.slice(sentOfReply));
          lastReply = step.payload.content;
          usage.input += step.payload.input_tokens;
          usage.output += step.payload.tokens_used - step.payload.input_tokens;
          usage.reasoning += step.payload.reasoning_tokens;
        } else if (sentOfReply && VOIDING_STEPS.includes(step.step_type))
          yield { kind: 'voided', error: voided(run.id) };
        sentOfReply = 0;

        const error = failureIn(step, run.id);
        if (error) return yield { kind: 'failed', error };
        const reply = replyOf(step);
        if (reply === undefined) continue;
        if (reply !== lastReply) yield* say(reply);
        const isTruncated = step.step_type === 'final_answer' && step.payload.truncated === true;
        return yield { kind: 'ended', reply, usage, isTruncated };
      }
    }
    yield {
      kind: 'failed',
      error: new Refusal('unavailable', 'shutting_down', 'The server is restarting. The run goes on.', {
        run_id: run.id,
      }),
    };
  }
}

function failureIn(step: Step, run_id: string): Refusal | undefined {
  if (step.step_type === 'run_failed')
    return new Refusal('model_failed', step.payload.code, step.payload.message, { run_id });
  if (step.step_type === 'run_cancelled') return cancelled(run_id);
  if (step.step_type !== 'needs_approval') return undefined;
  const { call_id, name } = step.payload;
  return new Refusal('conflict', 'needs_approval', `Run ${run_id} is waiting for a decision on a call of ${name}.`, {
    run_id,
    call_id,
  });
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
