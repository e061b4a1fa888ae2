import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Config } from '#config';
import { refuseUnsourced, type RunProvenance } from '#provenance';
import {
  type Arguments,
  type ToolResult,
  fingerprintOf,
  idempotencyKeyOf,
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
  idempotencyKey: string;
}

/** What becomes of a call, and the steps that say so: its tool starts, it has its result without that, or it waits. */
export type Plan = { steps: NewStep[] } & (({ kind: 'start' } & ReadyCall) | { kind: 'done' } | { kind: 'wait' });

const POLICY_CHANGED: ToolResult = {
  error: 'denied',
  outcome: 'none',
  result:
    'The call did not run: its rules or its values changed while it waited, so its approval no longer holds. To ask for a new one, make the call again.',
};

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

  /** Call it before the calls of each reply are planned. */
  prepare(): Promise<void> {
    return this.inDoubt.refresh();
  }

  /** `openCalls` are all those of its reply that have no result. */
  async plan(call: CallState, openCalls: CallState[]): Promise<Plan> {
    if (isWaiting(call)) return { kind: 'wait', steps: [] };
    const { id: call_id, name, decision } = call;
    const { spec } = this.brief;
    const tool = this.toolOf(call);
    const bound = tool ? boundValues(tool, this.brief.user.endUser) : {};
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
    if (refusal || !tool || !args) return this.done(call, recorded, { ...refusal!, outcome: 'none' });
    if (decision && !isStillApproved(call, tool, args)) return this.done(call, recorded, POLICY_CHANGED);
    const replayed = this.doneBefore.resultOf(name, ownArguments);
    if (replayed) {
      // It stands for the earlier call, so a later one must find that call's key.
      const idempotencyKey = this.inDoubt.keyFor(name, args);
      return this.done(call, idempotencyKey ? { ...recorded, detail: { idempotencyKey } } : recorded, replayed);
    }
    const resultWithoutRunning =
      (await this.findRefusal(tool, ownArguments, provenance)) ?? this.brief.standIn?.(name, ownArguments);
    if (resultWithoutRunning) return this.done(call, recorded, resultWithoutRunning);

    const asks = !decision && needsApproval(tool, args);
    const isConversation = this.brief.run.root_session_id === null;
    if (tool.background && isConversation && !decision && (asks || tool.wait))
      return this.done(
        call,
        recorded,
        await this.delegation.toBackground(
          call,
          args,
          { provenance, rules: tool.sources, isAgent: tool.wait?.for === 'agent' },
          this.childrenAmong(openCalls),
        ),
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
  ): Promise<ToolResult | undefined> {
    const { run, spec } = this.brief;
    const repeat = this.inDoubt.refuseRepeat(tool, args);
    // A background call has passed in the run that made it, unless a deploy has changed its rules since.
    if (repeat || (run.options.call && isDeepStrictEqual(run.options.call.rules, tool.sources))) return repeat;
    return (
      (await this.provenance.checkRules(args, tool.sources)) ??
      (spec.grounding === 'verified' ? refuseUnsourced(receipts) : undefined)
    );
  }

  private begin(
    { call, tool, args }: Omit<ReadyCall, 'idempotencyKey'>,
    recorded: NewStep<'tool_call'>,
    openCalls: CallState[],
  ): Plan {
    if (tool.wait?.for === 'client') return { kind: 'wait', steps: [recorded, waitingStep(call, tool)] };
    if (tool.wait?.for === 'agent') {
      const childrenAtOnce = this.childrenAmong(openCalls);
      const child = this.delegation.toAgent(call, tool.wait.agent, args, childrenAtOnce);
      if ('error' in child) return this.done(call, recorded, child);
      return { kind: 'wait', steps: [recorded, waitingStep(call, tool, child)] };
    }
    const callbackKey = tool.wait && randomBytes(32).toString('hex');
    const earlierKey = this.inDoubt.keyFor(tool.name, args);
    const step =
      (callbackKey ?? earlierKey) ? { ...recorded, detail: { callbackKey, idempotencyKey: earlierKey } } : recorded;
    const idempotencyKey = idempotencyKeyOf(this.brief.run.id, step);
    return { kind: 'start', steps: [step], call, tool, args, callbackKey, idempotencyKey };
  }

  /** A call that was recorded by a worker that then stopped, so its tool may have started. */
  private async resume(call: CallState, tool: ToolDefinition | undefined, args: Arguments | null): Promise<Plan> {
    const recorded = call.recorded!;
    const callbackKey = recorded.detail?.callbackKey;
    if (tool?.wait && callbackKey && (await this.brief.hasEarlyResult(call.id)))
      return { kind: 'wait', steps: [waitingStep(call, tool)] };
    const idempotencyKey = idempotencyKeyOf(this.brief.run.id, recorded);
    if (tool?.idempotent && args && areSame(args, recorded.payload.arguments))
      return { kind: 'start', steps: [], call, tool, args, callbackKey, idempotencyKey };
    return { kind: 'done', steps: [resultStep(call, tool, OUTCOME_UNKNOWN)] };
  }

  private done(call: CallState, recorded: NewStep, ending: ToolResult & { starts?: InnerRun }): Plan {
    const result = storedResult(ending.result, this.config, this.brief.spec);
    return { kind: 'done', steps: [recorded, resultStep(call, this.toolOf(call), { ...ending, result })] };
  }

  private childrenAmong(calls: CallState[]): number {
    return calls.filter((call) => this.toolOf(call)?.wait?.for === 'agent').length;
  }

  private toolOf({ name }: CallState): ToolDefinition | undefined {
    return this.tools.find((tool) => tool.name === name);
  }
}

function areSame(args: Arguments, others: Arguments | null | undefined): boolean {
  return fingerprintOf('', args) === fingerprintOf('', others);
}

/** Whether an approval holds under the tool's policy as it is now, which may have changed while the call waited. */
function isStillApproved({ asked, decision }: CallState, tool: ToolDefinition, args: Arguments): boolean {
  const approver = asked?.payload.approver;
  const needsStaff = approver !== undefined && tool.approver !== 'user';
  if (needsStaff && (decision?.payload.decided_as ?? approver) !== 'staff') return false;
  return areSame(args, asked?.payload.arguments);
}

/** Only facts, since a model may repeat it word for word. */
function denial(reason: string | null): ToolResult {
  const why = reason ? ` The reason: ${reason}` : '';
  return { error: 'denied', outcome: 'none', result: `This call was denied, so it did not run. That is final.${why}` };
}
