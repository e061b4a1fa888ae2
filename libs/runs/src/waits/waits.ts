import { Injectable } from '@nestjs/common';
import { type Caller, isStaff } from '#auth';
import { Config, type ModelChoice } from '#config';
import { type HookFailure, ignoreRefusal, invalidField, notFound, Refusal } from '#core';
import { Database } from '#database';
import { NotYet } from '#platform';
import { approverOf, type UsersTools } from '../approvals.js';
import { callsOf, closeOpenCalls, MAY_HAVE_ACTED, msSince, placeOf } from '../calls.js';
import { changedResult, preparedModel } from '../decisions.js';
import { Amendments, requireUnfinished } from '../journal/amendments.js';
import { TOPICS } from '../journal/consequences.js';
import { RunReader, type RunState } from '../run-reader.js';
import type { Arguments, NewStep, Step, StepPayloads, ToolResult } from '../step.types.js';
import { storedResult } from '../stored-result.js';

type Decision = Omit<StepPayloads['approval'], 'decided_by' | 'decided_as'>;

/** The tools as they are now. */
export interface DecidedTools {
  usersTools(): UsersTools;
  /** Gives the whole arguments that are to run, or throws a Refusal. */
  acceptEdit(asked: StepPayloads['needs_approval'], edited: Arguments): Arguments;
}

type ExpiredWait = Record<'run_id' | 'call_id', string> & { kind: keyof typeof LATE };

export const SLEPT = { error: null, result: '', outcome: 'done' } as const;

const LATE = {
  sleep: SLEPT,
  client: { result: 'The user gave no result in time.', outcome: 'unknown' },
  callback: { result: `No result came in time. ${MAY_HAVE_ACTED}`, outcome: 'unknown' },
  sign_in: { result: 'The user did not sign in in time, so the call did not run.', outcome: 'none' },
} as const;

const EXPIRIES_PER_READ = 100;

// A result that came in time counts, though the outbox has yet to pass it on.
const EXPIRED = `
  SELECT run_id, call_id, kind FROM waits
  WHERE outcome_seq IS NULL AND expires_at <= now() AND (SELECT is_parked FROM runs WHERE id = run_id)
    AND NOT EXISTS (SELECT FROM outbox WHERE run_id = waits.run_id AND topic = $1 AND key = call_id)
  ORDER BY expires_at LIMIT ${EXPIRIES_PER_READ}`;

export const alreadyResolved = (): Refusal =>
  new Refusal('conflict', 'already_resolved', 'This call has its result already.');

/** Every way in which a wait ends. Each adds a step to its call, and the run is due once none of its calls waits. */
@Injectable()
export class Waits {
  constructor(
    private readonly reader: RunReader,
    private readonly amendments: Amendments,
    private readonly database: Database,
    private readonly config: Config,
  ) {}

  async decide(caller: Caller, runId: string, decision: Decision, tools: DecidedTools): Promise<void> {
    const { reason, note, arguments: args } = decision;
    const written = await this.config.redaction.json({ reason, note, arguments: args });
    if (decision.arguments && !(isStaff(caller) && decision.approved))
      throw invalidField('arguments', 'Only staff may send arguments, and only with an approval.');
    const find = (): Promise<RunState> => this.reader.findFor(caller, runId, 'decide');
    await this.amendments.amend(find, (steps, run) => {
      const { asked, decision: earlier } = callsOf(steps).get(decision.call_id) ?? {};
      if (!asked) throw notFound('call that needs approval');
      const decided_as = isStaff(caller) ? 'staff' : 'user';
      if (decided_as === 'user' && approverOf(asked.payload, tools.usersTools()) === 'staff')
        throw new Refusal('forbidden', 'not_approver', 'Only staff may decide this call.');
      if (earlier) throw new Refusal('conflict', 'already_decided', 'This call is already decided.');
      if (!run.is_parked) throw new NotYet();
      const edited = written.arguments && tools.acceptEdit(asked.payload, written.arguments);
      return [
        {
          step_type: 'approval',
          payload: { ...decision, ...written, arguments: edited, decided_by: caller.userId, decided_as },
        },
      ];
    });
  }

  /** A call that can take its result now. It throws as `finish` does. */
  async awaitedCall(runId: string, callId: string): Promise<Step<'tool_call'>> {
    const run = requireUnfinished(await this.reader.get(runId));
    return awaitedIn(await this.reader.listSteps(runId), run, callId);
  }

  /**
   * Gives a waiting call its result, which `isChanged` if the team's function gave it. Throws NotYet while a worker has
   * the run, and a Refusal if it comes too late.
   */
  async finish(runId: string, callId: string, outcome: ToolResult, isChanged = false): Promise<void> {
    await this.amendments.amend(
      () => this.reader.get(runId),
      (steps, run) => {
        const call = awaitedIn(steps, run, callId);
        return resultStepsOf(
          call,
          storedResult(outcome, this.config, this.modelOf(run, steps), call.payload),
          isChanged,
        );
      },
    );
  }

  /** Ends a run whose result the team's code has failed to pass. */
  async fail(runId: string, { code, message }: HookFailure): Promise<void> {
    await this.amendments.amend(
      () => this.reader.get(runId),
      (steps) => [...closeOpenCalls(steps, 'outcome_unknown'), { step_type: 'run_failed', payload: { code, message } }],
    );
  }

  /** Ends the waits whose time is up. */
  async expire(signal: AbortSignal): Promise<void> {
    for (let isMore = true; isMore && !signal.aborted;) {
      const expired = await this.database.query<ExpiredWait>(EXPIRED, [TOPICS.earlyResult]);
      for (const { run_id, call_id, kind } of expired) {
        await this.finish(run_id, call_id, { error: 'timeout', ...LATE[kind] }).catch(ignoreRefusal);
      }
      isMore = expired.length === EXPIRIES_PER_READ;
    }
  }

  private modelOf({ agent }: RunState, steps: Step[]): ModelChoice {
    return preparedModel(this.config.agents.get(agent ?? '') ?? {}, steps);
  }
}

function awaitedIn(steps: Step[], run: RunState, callId: string): Step<'tool_call'> {
  const { recorded, result } = callsOf(steps).get(callId) ?? {};
  if (!recorded) throw notFound('call');
  if (result) throw alreadyResolved();
  if (!run.is_parked) throw new NotYet();
  return recorded;
}

/** For a call that waited. */
export function resultStepsOf(recorded: Step<'tool_call'>, outcome: ToolResult, isChanged: boolean): NewStep[] {
  const { call_id, name, visible } = recorded.payload;
  const payload = { call_id, name, ...placeOf(recorded.payload), ...outcome, duration_ms: msSince(recorded), visible };
  return [...(isChanged ? [changedResult(payload)] : []), { step_type: 'tool_result', payload }];
}
