import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { Caller } from '#auth';
import { invalidField, Refusal } from '#core';
import { isOutage } from '#database';
import { type RunOptions, RunReader, type RunState, RunSubmitter, RunViews, SessionReader, SignInWaits } from '#runs';
import { Sessions } from './sessions.js';

/** A child's approval or sign-in adds no step to its parent, so it has to be looked for. */
const LOOK_MS = 500;

export interface DirectRun {
  agent: string;
  message: string;
  options: Pick<RunOptions, 'context' | 'output_schema'>;
  sessionId?: string;
  idempotencyKey?: string;
  requestId: string;
}

/** An agent called as a function, by a program. */
@Injectable()
export class DirectRuns {
  constructor(
    private readonly sessions: Sessions,
    private readonly submitter: RunSubmitter,
    private readonly reader: RunReader,
    private readonly sessionReader: SessionReader,
    private readonly views: RunViews,
    private readonly signIns: SignInWaits,
  ) {}

  /** Gives the run once it has ended or needs a person. It goes on if `signal` aborts. */
  async run(caller: Caller, asked: DirectRun, signal: AbortSignal): Promise<RunState> {
    const { message, options, idempotencyKey, requestId } = asked;
    const { id } = await this.submitter.submit(caller, await this.sessionFor(caller, asked), {
      message,
      options: { ...options, no_client_tools: true, no_questions: options.output_schema && true },
      idempotencyKey,
      requestId,
    });
    const settled = new AbortController();
    const stop = AbortSignal.any([signal, settled.signal]);
    const run = await this.reader.get(id);
    await Promise.race([this.untilEnd(caller, run, stop), this.untilApproval(run, stop)]).finally(() =>
      settled.abort(),
    );
    signal.throwIfAborted();
    return this.reader.get(id);
  }

  private async sessionFor(caller: Caller, { agent, message, sessionId, idempotencyKey }: DirectRun): Promise<string> {
    // A session token has no other, and can make none.
    sessionId ??= caller.sessionId;
    if (sessionId !== undefined) {
      const session = await this.sessions.get(caller, sessionId);
      if (session.agent !== agent) throw invalidField('session_id', "The session is not one of this agent's.");
      return session.id;
    }
    const name = await this.sessions.nameAfter(message);
    if (idempotencyKey === undefined) return (await this.sessions.create(caller, { agent, name })).id;
    return (await this.sessions.open(caller, `run ${idempotencyKey}`, { agent, name })).id;
  }

  private async untilEnd(caller: Caller, run: RunState, signal: AbortSignal): Promise<void> {
    for await (const frame of this.views.frames(caller, run, { seq: run.step_count, n: 0 }, signal)) {
      if (frame.event === 'done' || frame.event === 'needs_approval') return;
    }
    if (!signal.aborted)
      throw new Refusal('unavailable', 'shutting_down', 'The server is stopping. The run goes on.', { run_id: run.id });
  }

  private async untilApproval(run: RunState, signal: AbortSignal): Promise<void> {
    if (run.status === 'needs_approval') return;
    do await sleep(LOOK_MS, undefined, { signal });
    while (!(await this.isHeldUp(run).catch(unlessOutage)));
  }

  /** By the session's run that is under way, which may be an earlier one. */
  private async isHeldUp(run: RunState): Promise<boolean> {
    const [id = run.id] = await this.sessionReader.unfinished(run.session_id);
    if (await this.reader.openApproval({ ...run, id })) return true;
    return (
      (await this.reader.get(id)).is_parked &&
      (await this.signIns.inConversation(run.user_id, run.session_id)).length > 0
    );
  }
}

function unlessOutage(error: unknown): undefined {
  if (!isOutage(error)) throw error;
}
