import { randomBytes } from 'node:crypto';
import type { Config } from '#config';
import { refuseUnsourced, type RunProvenance } from '#provenance';
import {
  type Arguments,
  type CallOutcome,
  type InnerRun,
  isWaiting,
  modelsArguments,
  type NewStep,
  type Receipt,
  storedResult,
} from '#runs';
import { ACCEPTED, boundValues, needsApproval, readCall, type ToolContext, type ToolDefinition } from '#tools';
import { Delegation } from './delegation.js';
import type { DoneBefore } from './done-before.js';
import { executeTool, OUTCOME_UNKNOWN } from './execute-tool.js';
import type { Brief, Journal } from './ports.js';
import { ASK_USER } from './questions.js';
import { CallsInDoubt } from './repeats.js';
import type { CallState } from './trace.js';

interface Start {
  kind: 'start';
  call: CallState;
  tool: ToolDefinition;
  args: Arguments;
  callbackKey?: string;
}

/** What becomes of a call. The steps of one that waits are recorded last, so that they are stored with the park. */
type Plan = Start | { kind: 'done' } | { kind: 'wait'; steps: NewStep[] };

/** Gives each call of a reply its result or its wait: record, then act. `tools` are those that the run may use. */
export class Dispatcher {
  private readonly delegation: Delegation;
  private readonly inDoubt: CallsInDoubt;

  constructor(
    private readonly brief: Brief,
    private readonly journal: Journal,
    private readonly tools: ToolDefinition[],
    private readonly provenance: RunProvenance,
    private readonly doneBefore: DoneBefore,
    private readonly config: Config,
  ) {
    this.delegation = new Delegation(brief, journal, config);
    this.inDoubt = new CallsInDoubt(brief, journal.steps);
  }

  /** Tools run side by side. Afterwards, each call that is still open waits. */
  async settle(calls: CallState[]): Promise<void> {
    const childrenAtOnce = calls.filter((call) => this.toolOf(call)?.wait?.for === 'agent').length;
    const plans: Plan[] = [];
    for (const call of calls) plans.push(await this.plan(call, childrenAtOnce));
    const starts = plans.filter((plan) => plan.kind === 'start');
    if (starts.length) {
      await this.journal.commit();
      await this.journal.confirmLease();
      this.journal.signal.throwIfAborted();
      await Promise.all(starts.map((start) => this.execute(start)));
      this.journal.signal.throwIfAborted();
    }
    for (const plan of plans) if (plan.kind === 'wait') this.journal.record(...plan.steps);
  }

  private async plan(call: CallState, childrenAtOnce: number): Promise<Plan> {
    if (isWaiting(call)) return { kind: 'wait', steps: [] };
    const { id: call_id, name, decision } = call;
    const { grounding } = this.brief.spec;
    const tool = this.toolOf(call);
    const bound = tool ? this.boundValuesOf(call, tool) : {};
    const { shown, refusal } = readCall(call.arguments, name === ASK_USER.name ? ASK_USER : tool, grounding, bound);
    const args = shown.arguments;
    if (call.recorded) return this.resume(call, tool, refusal ? null : args);

    const policy = { visible: tool?.visible || undefined, bound: tool?.bind && Object.keys(bound) };
    const ownArguments = modelsArguments({ arguments: args, bound: policy.bound }) ?? {};
    const provenance = call.provenance ?? (await this.provenance.traceCall(ownArguments, tool));
    const client = tool?.wait?.for === 'client' || undefined;
    const recorded: NewStep<'tool_call'> = {
      step_type: 'tool_call',
      payload: { call_id, name, ...shown, provenance, client, approver: call.asked?.payload.approver, ...policy },
    };
    if (decision?.payload.approved === false) return this.answer(call, recorded, denial(decision.payload.reason));
    // A call with no tool or no arguments always has its refusal.
    if (refusal || !tool || !args) return this.answer(call, recorded, refusal as CallOutcome);
    const outcome =
      this.doneBefore.outcomeOf(name, ownArguments) ??
      (await this.findObjection(tool, ownArguments, provenance)) ??
      this.brief.standIn?.(name, ownArguments);
    if (outcome) return this.answer(call, recorded, outcome);

    const asks = !decision && needsApproval(tool, args);
    const isConversation = this.brief.run.root_session_id === null;
    if (tool.background && isConversation && !decision && (asks || tool.wait))
      return this.answer(call, recorded, await this.delegation.toBackground(call, args, provenance));
    if (asks) {
      const approver = this.brief.run.agent === null ? undefined : (tool.approver ?? 'staff');
      const payload = { call_id, name, arguments: args, provenance, approver, ...policy };
      return { kind: 'wait', steps: [{ step_type: 'needs_approval', payload }] };
    }
    return this.begin({ kind: 'start', call, tool, args }, recorded, childrenAtOnce);
  }

  /** Why a well-formed call may not run. `args` are the model's own, since bound values need no source. */
  private async findObjection(
    tool: ToolDefinition,
    args: Arguments,
    receipts: Receipt[],
  ): Promise<CallOutcome | undefined> {
    const { run, spec } = this.brief;
    // It passed in the run that made it.
    if (run.trigger === 'background') return undefined;
    return (
      this.inDoubt.refuseRepeat(tool, args) ??
      (await this.provenance.checkRules(args, tool.sources)) ??
      (spec.grounding === 'verified' ? refuseUnsourced(receipts) : undefined)
    );
  }

  /** A call that may go ahead. */
  private begin(start: Start, recorded: NewStep<'tool_call'>, childrenAtOnce: number): Plan {
    const { call, tool, args } = start;
    if (tool.wait?.for === 'client') return { kind: 'wait', steps: [recorded, waitingStep(call, tool)] };
    if (tool.wait?.for === 'agent') {
      const child = this.delegation.toAgent(call, tool.wait.agent, args.message as string, childrenAtOnce);
      if ('error' in child) return this.answer(call, recorded, child);
      return { kind: 'wait', steps: [recorded, waitingStep(call, tool, child)] };
    }
    const callbackKey = tool.wait && randomBytes(32).toString('hex');
    this.journal.record({ ...recorded, detail: callbackKey ? { callbackKey } : undefined });
    return { ...start, callbackKey };
  }

  /** A call that was recorded by a worker that then stopped, so its tool may have started. */
  private async resume(call: CallState, tool: ToolDefinition | undefined, args: Arguments | null): Promise<Plan> {
    const callbackKey = call.recorded?.detail?.callbackKey;
    if (tool?.wait && callbackKey && (await this.brief.hasEarlyResult(call.id)))
      return { kind: 'wait', steps: [waitingStep(call, tool)] };
    if (tool?.idempotent && args) return { kind: 'start', call, tool, args, callbackKey };
    this.finish(call, OUTCOME_UNKNOWN, 0);
    return { kind: 'done' };
  }

  /** A call that has its result without running. */
  private answer(call: CallState, recorded: NewStep, outcome: CallOutcome & { starts?: InnerRun }): Plan {
    this.journal.record(recorded);
    this.finish(call, outcome, 0);
    return { kind: 'done' };
  }

  private toolOf({ name }: CallState): ToolDefinition | undefined {
    return this.tools.find((tool) => tool.name === name);
  }

  /** A call that was approved or started keeps the values that it had then, though the user's attributes change. */
  private boundValuesOf({ asked, recorded }: CallState, tool: ToolDefinition): Arguments {
    const values = boundValues(tool, this.brief.user.endUser);
    const earlier = (recorded ?? asked)?.payload;
    for (const name of earlier?.bound ?? []) values[name] = earlier?.arguments?.[name];
    return values;
  }

  private async execute({ call, tool, args, callbackKey }: Start): Promise<void> {
    const { run, user } = this.brief;
    const { PUBLIC_URL, TOOL_TIMEOUT } = this.config.env;
    const context: ToolContext = {
      userId: run.user_id,
      sessionId: run.root_session_id ?? run.session_id,
      runId: run.id,
      agent: run.agent ?? undefined,
      endUser: user.endUser,
      idempotencyKey: `${run.id}:${call.id}`,
      // The key is in the query, which no log of ours holds.
      ...(callbackKey && { callbackUrl: `${PUBLIC_URL}/callbacks/${run.id}?key=${callbackKey}` }),
      signal: this.journal.signal,
    };
    const startedAt = performance.now();
    const outcome = await executeTool(tool, args, context, tool.timeout ?? TOOL_TIMEOUT);
    // Whoever ends the run closes the calls that it cut off.
    if (!outcome) return;
    // Stored at once, so that a crash before the park leaves no doubt that the service has the call.
    if (outcome === ACCEPTED) this.journal.record(waitingStep(call, tool));
    else this.finish(call, outcome, performance.now() - startedAt);
    void this.journal.commit();
  }

  private finish(call: CallState, { starts, ...outcome }: CallOutcome & { starts?: InnerRun }, ms: number): void {
    const result = storedResult(outcome.result, this.config);
    const visible = this.toolOf(call)?.visible || undefined;
    const { error, run_id, sent, sourced } = outcome;
    this.journal.record({
      step_type: 'tool_result',
      payload: {
        call_id: call.id,
        name: call.name,
        result,
        error,
        duration_ms: Math.round(ms),
        run_id,
        sent,
        sourced,
        knowledge: this.toolOf(call)?.knowledge,
        visible,
      },
      starts,
    });
  }
}

function waitingStep({ id, name }: CallState, tool: ToolDefinition, child?: InnerRun): NewStep<'waiting'> {
  const wait = tool.wait!;
  const expires_at = 'seconds' in wait ? new Date(Date.now() + wait.seconds * 1000).toISOString() : undefined;
  return {
    step_type: 'waiting',
    payload: { call_id: id, name, for: wait.for, run_id: child?.id, expires_at },
    starts: child,
  };
}

function denial(reason: string | null): CallOutcome {
  const why = reason ? ` Their reason: ${reason}` : '';
  return {
    error: 'denied',
    result: `The person who approves calls denied this one, so it did not run. Do not try it again unless asked.${why}`,
  };
}
