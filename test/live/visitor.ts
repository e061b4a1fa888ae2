import assert from 'node:assert/strict';
import { Client } from '../support/client.js';
import { type Frame, stepsOf, textOf } from '../support/event-stream.js';
import type { Json } from '../support/json.js';
import type { Trace } from '../support/trace.js';
import type { Scorecard } from './scorecard.js';

export const PATIENCE_SECONDS = 1000;
/** Failures that a model can bring on itself. Any other means that the server, or its settings, let it down. */
const MODEL_FAILURES = ['max_iterations', 'loop_detected', 'invalid_output', 'empty_reply'];

/** A new user, whose every run is held to what the server owes whatever the model says. */
export class Visitor {
  private constructor(
    readonly client: Client,
    readonly staff: Client,
    private readonly scorecard: Scorecard,
  ) {}

  static async arrive(server: { url: string }, staff: Client, scorecard: Scorecard): Promise<Visitor> {
    return new Visitor(await new Client(server).register(), staff, scorecard);
  }

  async say(session: string, message: string, fields: Json = {}): Promise<Trace> {
    const runId = await this.client.submit(session, message, { max_iterations: 4, ...fields });
    const stream = await this.client.stream(runId);
    return this.judge(runId, await stream.toEnd(PATIENCE_SECONDS));
  }

  async judge(runId: string, frames: Frame[]): Promise<Trace> {
    const trace = await this.client.ended(runId, null);
    this.scorecard.traces.push(trace);
    const { status, error } = trace.run;
    assert.ok(!error || MODEL_FAILURES.includes(error.code), `The run failed: ${error?.message}`);
    assert.deepEqual(stepsOf(frames), trace.steps, 'The stream and the stored steps differ.');
    if (status === 'cancelled' || !frames.some(({ event }) => event === 'content_delta')) return trace;
    const stored = trace.payloads('llm_call').map(({ content }) => content);
    assert.equal(textOf(frames), stored.join(''), 'The streamed text and the stored text differ.');
    return trace;
  }
}
