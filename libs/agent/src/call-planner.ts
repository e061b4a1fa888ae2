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
  type Step,
  storedResult,
} from '#runs';
import { boundValues, needsApproval, readCall, type ToolDefinition } from '#tools';
import { resultStep, waitingStep } from './call-steps.js';
import { Delegation } from './delegation.js';
import type { DoneBefore } from './done-before.js';
import { OUTCOME_UNKNOWN } from './execute-tool.js';
import type { Brief } from './ports.js';
import { ASK_USER } from './questions.js';
import { CallsInDoubt } from './repeats.js';
import type { CallState } from './trace.js';

/** A call that has passed its checks. */
export interface ReadyCall {
  call: CallState;
  tool: ToolDefinition;
  args: Arguments;
  callbackKey?: string;
}

/** What becomes of a call, and the steps that say so: its tool starts, it has its result without that, or it waits. */
export type Plan = { steps: NewStep[] } & (({ kind: 'start' } & ReadyCall) | { kind: 'done' } | { kind: 'wait' });

/** Decides what becomes of each call. It stores nothing and starts nothing. `tools` are those that the run may use. */
export class CallPlanner {
  private readonly delegation: Delegation;
  private readonly inDoubt: CallsInDoubt;

  /** `steps` is the run's journal, which may grow. */
  constructor(
    private readonly brief: Brief,
    steps: readonly Step[],
    private readonly tools: ToolDefinition[],
    private readonly provenance: RunProvenance,
    private readonly doneBefore: DoneBefore,
    private readonly config: Config,
  ) {
    this.delegation = new Delegation(brief, steps, config);
    this.inDoubt = new CallsInDoubt(brief, steps);
  }

  /** `openCalls` are all those of its reply that have no result. */
  async plan(call: CallState, openCalls: CallState[]): Promise<Plan> {
    if (isWaiting(call)) return { kind: 'wait', steps: [] };
    const { id: call_id, name, decision } = call;
    const { spec } = this.brief;
    const tool = this.toolOf(call);
    const bound = tool ? this.boundValuesOf(call, tool) : {};
    const isQuestion = spec.askUser && name === ASK_USER.name;
    const { shown, refusal } = readCall(call.arguments, isQuestion ? ASK_USER : tool, spec, bound);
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
    if (decision?.payload.approved === false) return this.done(call, recorded, denial(decision.payload.reason));
    // A call with no tool or no arguments always has its refusal.
    if (refusal || !tool || !args) return this.done(call, recorded, refusal as CallOutcome);
    const outcomeWithoutRunning =
      this.doneBefore.outcomeOf(name, ownArguments) ??
      (await this.findRefusal(tool, ownArguments, provenance)) ??
      this.brief.standIn?.(name, ownArguments);
    if (outcomeWithoutRunning) return this.done(call, recorded, outcomeWithoutRunning);

    const asks = !decision && needsApproval(tool, args);
    const isConversation = this.brief.run.root_session_id === null;
    if (tool.background && isConversation && !decision && (asks || tool.wait))
      return this.done(
        call,
        recorded,
        await this.delegation.toBackground(call, args, provenance, this.childrenAmong(openCalls)),
      );
    if (asks) {
      const approver = this.brief.run.agent === null ? undefined : (tool.approver ?? 'staff');
      const payload = { call_id, name, arguments: args, provenance, approver, ...policy };
      return { kind: 'wait', steps: [{ step_type: 'needs_approval', payload }] };
    }
    return this.begin({ call, tool, args }, recorded, openCalls);
  }

  /** Why a well-formed call may not run. `args` are the model's own, since bound values need no source. */
  private async findRefusal(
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

  private begin({ call, tool, args }: ReadyCall, recorded: NewStep<'tool_call'>, openCalls: CallState[]): Plan {
    if (tool.wait?.for === 'client') return { kind: 'wait', steps: [recorded, waitingStep(call, tool)] };
    if (tool.wait?.for === 'agent') {
      const childrenAtOnce = this.childrenAmong(openCalls);
      const child = this.delegation.toAgent(call, tool.wait.agent, args.message as string, childrenAtOnce);
      if ('error' in child) return this.done(call, recorded, child);
      return { kind: 'wait', steps: [recorded, waitingStep(call, tool, child)] };
    }
    const callbackKey = tool.wait && randomBytes(32).toString('hex');
    const detail = callbackKey ? { callbackKey } : undefined;
    return { kind: 'start', steps: [{ ...recorded, detail }], call, tool, args, callbackKey };
  }

  /** A call that was recorded by a worker that then stopped, so its tool may have started. */
  private async resume(call: CallState, tool: ToolDefinition | undefined, args: Arguments | null): Promise<Plan> {
    const callbackKey = call.recorded?.detail?.callbackKey;
    if (tool?.wait && callbackKey && (await this.brief.hasEarlyResult(call.id)))
      return { kind: 'wait', steps: [waitingStep(call, tool)] };
    if (tool?.idempotent && args) return { kind: 'start', steps: [], call, tool, args, callbackKey };
    return { kind: 'done', steps: [resultStep(call, tool, OUTCOME_UNKNOWN)] };
  }

  private done(call: CallState, recorded: NewStep, outcome: CallOutcome & { starts?: InnerRun }): Plan {
    const result = storedResult(outcome.result, this.config, this.brief.spec);
    return { kind: 'done', steps: [recorded, resultStep(call, this.toolOf(call), { ...outcome, result })] };
  }

  private childrenAmong(calls: CallState[]): number {
    return calls.filter((call) => this.toolOf(call)?.wait?.for === 'agent').length;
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
}

function denial(reason: string | null): CallOutcome {
  const why = reason ? ` Their reason: ${reason}` : '';
  return {
    error: 'denied',
    result: `The person who approves calls denied this one, so it did not run. Do not try it again unless asked.${why}`,
  };
}
