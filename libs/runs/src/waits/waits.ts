import { Injectable } from '@nestjs/common';
import { isUUID } from 'class-validator';
import { type Caller, isStaff } from '#auth';
import { Config } from '#config';
import { ignoreRefusal, notFound, Refusal } from '#core';
import { Database } from '#database';
import { NotYet, Outbox } from '#platform';
import { approverOf, type UsersTools } from '../approvals.js';
import { callsOf, type CallSteps, MAY_HAVE_ACTED, msSince } from '../calls.js';
import { Amendments } from '../journal/amendments.js';
import { TOPICS } from '../journal/consequences.js';
import { RunReader, type RunState } from '../run-reader.js';
import type { ToolResult, NewStep, SentResult, StepPayloads } from '../step.types.js';
import { storedResult } from '../stored-result.js';

export interface EarlyResult {
  call_id: string;
  outcome: ToolResult;
}

type Decision = Omit<StepPayloads['approval'], 'decided_by' | 'decided_as'>;

type ExpiredWait = Record<'run_id' | 'call_id' | 'kind', string>;

const EXPIRIES_PER_READ = 100;

const FIND_CALLBACK = `
  SELECT payload->>'call_id' AS call_id FROM steps
  WHERE run_id = $1 AND step_type = 'tool_call' AND sha256(convert_to(detail->>'callbackKey', 'UTF8')) = sha256($2)`;

// A result that came in time counts, though the outbox has yet to pass it on.
const EXPIRED = `
  SELECT run_id, call_id, kind FROM waits
  WHERE outcome_seq IS NULL AND expires_at <= now() AND (SELECT is_parked FROM runs WHERE id = run_id)
    AND NOT EXISTS (SELECT FROM outbox WHERE run_id = waits.run_id AND topic = $1 AND key = call_id)
  ORDER BY expires_at LIMIT ${EXPIRIES_PER_READ}`;

const alreadyResolved = (): Refusal => new Refusal('conflict', 'already_resolved', 'This call has its result already.');

/** Every way in which a wait ends. Each adds one step to its call, and the run is due once none of its calls waits. */
@Injectable()
export class Waits {
  constructor(
    private readonly reader: RunReader,
    private readonly amendments: Amendments,
    private readonly outbox: Outbox,
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  decide(caller: Caller, runId: string, decision: Decision, usersTools: UsersTools): Promise<void> {
    const find = (): Promise<RunState> => this.reader.findFor(caller, runId, 'decide');
    return this.resolve(find, decision.call_id, ({ asked, decision: earlier }) => {
      if (!asked) throw notFound('call that needs approval');
      const decided_as = isStaff(caller) ? 'staff' : 'user';
      if (decided_as === 'user' && approverOf(asked.payload, usersTools) === 'staff')
        throw new Refusal('forbidden', 'not_approver', 'Only staff may decide this call.');
      if (earlier) throw new Refusal('conflict', 'already_decided', 'This call is already decided.');
      return { step_type: 'approval', payload: { ...decision, decided_by: caller.userId, decided_as } };
    });
  }

  /** A client tool's result, from the session's own user. */
  answer(caller: Caller, runId: string, callId: string, sent: SentResult): Promise<void> {
    return this.resolve(
      () => this.reader.findFor(caller, runId, 'use'),
      callId,
      (call, run) => {
        if (call.waiting?.payload.for !== 'client') throw notFound('call of a client tool');
        return this.resultOf(call, this.asStored({ ...resultIn(sent), sent }, run));
      },
    );
  }

  /** A service's result. If a worker still has the run, as when this overtakes the 202, it is kept for the park. */
  async callBack(runId: string, key: string, sent: SentResult): Promise<void> {
    const [found] = isUUID(runId, 'loose')
      ? await this.database.query<{ call_id: string }>(FIND_CALLBACK, [runId, Buffer.from(key)])
      : [];
    if (!found) throw notFound('callback');
    const { call_id } = found;
    if (await this.hasEarlyResult(runId, call_id)) throw alreadyResolved();
    const outcome = resultIn(sent);
    try {
      await this.finish(runId, call_id, outcome);
    } catch (error) {
      if (!(error instanceof NotYet)) throw error;
      const early: EarlyResult = { call_id, outcome: this.asStored(outcome, await this.reader.get(runId)) };
      if (!(await this.outbox.addOnce(runId, TOPICS.earlyResult, call_id, early))) throw alreadyResolved();
    }
  }

  hasEarlyResult(runId: string, callId: string): Promise<boolean> {
    return this.outbox.has(runId, TOPICS.earlyResult, callId);
  }

  /** Gives a waiting call its result. Throws NotYet while a worker has the run, and a Refusal if it comes too late. */
  finish(runId: string, callId: string, outcome: ToolResult): Promise<void> {
    return this.resolve(
      () => this.reader.get(runId),
      callId,
      (call, run) => this.resultOf(call, this.asStored(outcome, run)),
    );
  }

  /** Ends the waits whose time is up. */
  async expire(signal: AbortSignal): Promise<void> {
    for (let isMore = true; isMore && !signal.aborted;) {
      const expired = await this.database.query<ExpiredWait>(EXPIRED, [TOPICS.earlyResult]);
      for (const { run_id, call_id, kind } of expired) {
        const result =
          kind === 'client' ? 'The user gave no result in time.' : `No result came in time. ${MAY_HAVE_ACTED}`;
        await this.finish(run_id, call_id, { error: 'timeout', result, outcome: 'unknown' }).catch(ignoreRefusal);
      }
      isMore = expired.length === EXPIRIES_PER_READ;
    }
  }

  private async resolve(
    find: () => Promise<RunState>,
    callId: string,
    stepFor: (call: CallSteps, run: RunState) => NewStep,
  ): Promise<void> {
    await this.amendments.amend(find, (steps, run) => {
      const step = stepFor(callsOf(steps).get(callId) ?? {}, run);
      if (!run.is_parked) throw new NotYet();
      return [step];
    });
  }

  private asStored(outcome: ToolResult, { agent }: RunState): ToolResult {
    return { ...outcome, result: storedResult(outcome.result, this.config, this.config.agents.get(agent ?? '')) };
  }

  private resultOf({ recorded, result }: CallSteps, outcome: ToolResult): NewStep {
    if (!recorded) throw notFound('call');
    if (result) throw alreadyResolved();
    const { call_id, name, visible } = recorded.payload;
    return {
      step_type: 'tool_result',
      payload: { call_id, name, ...outcome, duration_ms: msSince(recorded), visible },
    };
  }
}

function resultIn(sent: SentResult): ToolResult {
  if ('error' in sent) return { error: 'failed', result: `The tool failed: ${sent.error}`, outcome: 'done' };
  const result = typeof sent.result === 'string' ? sent.result : JSON.stringify(sent.result);
  return { error: null, result, outcome: 'done' };
}
