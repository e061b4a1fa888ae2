import { randomBytes } from 'node:crypto';
import {
  type Arguments,
  editedArguments,
  fingerprintOf,
  idempotencyKeyOf,
  type InnerRun,
  isMadeByCode,
  modelsArguments,
  type NewStep,
  type Receipt,
  type ToolResult,
} from '#runs';
import { boundValues, needsApproval, NO_ENVELOPE, privateParameters, readCall, type ToolDefinition } from '#tools';
import { identityOf, resultStep, waitingStep } from './call-steps.js';
import { Delegation } from './delegation.js';
import { OUTCOME_UNKNOWN } from './execute-tool.js';
import { ASK } from '../hook.js';
import type { Brief } from '../ports.js';
import { ASK_USER } from '../programs/questions.js';
import { CallsInDoubt } from './repeats.js';
import type { CallState, Run } from '../program.js';

/** Of the calls that code makes. */
export const AT_ONCE = 16;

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

const CHANGED_BEFORE_SIGN_IN: ToolResult = {
  error: 'failed',
  outcome: 'none',
  result: 'The call did not run: its tool or its values changed while the user signed in. Make the call again.',
};

/** Decides what becomes of each call. It stores nothing and starts nothing. */
export class CallPlanner {
  private readonly brief: Brief;
  private readonly delegation: Delegation;
  private readonly inDoubt: CallsInDoubt;
  /** Calls that are recorded, and known not to have acted. */
  private readonly unstarted = new Set<string>();

  constructor(private readonly run: Run) {
    this.brief = run.brief;
    this.delegation = new Delegation(run.brief, run.journal.steps);
    this.inDoubt = new CallsInDoubt(run.brief, run.journal.steps);
  }

  /** Call it before each batch of calls is planned. */
  prepare(): Promise<void> {
    return this.inDoubt.refresh();
  }

  letStart(callId: string): void {
    this.unstarted.add(callId);
  }

  /** `openCalls` are all those that have no result. */
  async plan(call: CallState, openCalls: CallState[]): Promise<Plan> {
    const { name, decision, fingerprint } = call;
    const { brief, hooks, doneBefore } = this.run;
    const envelope = isMadeByCode(call) ? NO_ENVELOPE : this.run.envelope;
    const tool = this.toolOf(call);
    const bound = tool ? boundValues(tool, this.brief.user.endUser) : {};
    const isQuestion = brief.spec.askUser && !isMadeByCode(call) && name === ASK_USER.name;
    const edited = editedArguments(call);
    const { shown, refusal } = edited
      ? readCall(JSON.stringify(edited), tool, NO_ENVELOPE, bound)
      : readCall(call.arguments, isQuestion ? ASK_USER : tool, envelope, bound);
    const args = shown.arguments;
    if (call.recorded) return this.resume(call, tool, refusal ? null : args);

    const policy = {
      visible: tool?.visible || undefined,
      bound: tool?.bind && Object.keys(bound),
      private: tool && privateParameters(tool),
    };
    const ownArguments = modelsArguments({ arguments: args, bound: policy.bound }) ?? {};
    const provenance = edited
      ? receiptsAfterEdit(await hooks.trace(ownArguments, tool), call, brief.context.runId)
      : (call.provenance ?? (await hooks.trace(ownArguments, tool)));
    const client = tool?.wait?.for === 'client' || undefined;
    const recorded: NewStep<'tool_call'> = {
      step_type: 'tool_call',
      payload: { ...identityOf(call), ...shown, provenance, client, approver: call.asked?.payload.approver, ...policy },
      ...(fingerprint && { detail: { fingerprint } }),
    };
    if (decision?.payload.approved === false) return this.done(call, recorded, denial(decision.payload.reason));
    // A call with no tool or no arguments always has its refusal.
    if (refusal || !tool || !args) return this.done(call, recorded, { ...refusal!, outcome: 'none' });
    if (decision && !isStillApproved(call, tool, args)) return this.done(call, recorded, POLICY_CHANGED);
    const replayed = doneBefore.resultOf(name, ownArguments);
    if (replayed) {
      // It stands for the earlier call, so a later one must find that call's key.
      const idempotencyKey = this.inDoubt.keyFor(name, args);
      return this.done(
        call,
        idempotencyKey ? { ...recorded, detail: { fingerprint, idempotencyKey } } : recorded,
        replayed,
      );
    }
    const ruling =
      this.inDoubt.refuseRepeat(tool, ownArguments) ??
      // What staff wrote is no model's invention.
      (edited
        ? undefined
        : await hooks.call({ call, tool, args: ownArguments, wholeArgs: args, receipts: provenance }));
    const resultWithoutRunning = ruling && ruling !== ASK ? ruling : brief.standIn?.(name, ownArguments);
    if (resultWithoutRunning) return this.done(call, recorded, resultWithoutRunning);

    const asks = !decision && (ruling === ASK || needsApproval(tool, args));
    if (brief.policy.mayDefer(tool) && !isMadeByCode(call) && !decision && (asks || tool.wait))
      return this.done(
        call,
        recorded,
        await this.delegation.toBackground(
          call,
          args,
          { provenance, rules: tool.sources, asks, isAgent: tool.wait?.for === 'agent' },
          this.childrenAmong(openCalls),
        ),
      );
    if (asks) {
      const approver = brief.policy.approverOf(tool);
      const of_workflow = tool.isWorkflowsOwn || undefined;
      const payload = { ...identityOf(call), arguments: args, provenance, approver, of_workflow, ...policy };
      return { kind: 'wait', steps: [{ step_type: 'needs_approval', payload }] };
    }
    return this.begin({ call, tool, args }, recorded, openCalls);
  }

  private begin(
    { call, tool, args }: Omit<ReadyCall, 'idempotencyKey'>,
    recorded: NewStep<'tool_call'>,
    openCalls: CallState[],
  ): Plan {
    // From here on its program has it.
    if (tool.isScript) return { kind: 'done', steps: [recorded] };
    if (tool.wait?.for === 'client' || tool.wait?.for === 'sleep')
      return { kind: 'wait', steps: [recorded, waitingStep(call, tool)] };
    if (tool.wait?.for === 'agent') {
      const childrenAtOnce = this.childrenAmong(openCalls);
      const child = this.delegation.toAgent(
        call,
        tool.wait,
        args,
        isMadeByCode(call) ? Math.min(childrenAtOnce, AT_ONCE) : childrenAtOnce,
      );
      if ('error' in child) return this.done(call, recorded, child);
      return { kind: 'wait', steps: [recorded, waitingStep(call, tool, child)] };
    }
    const callbackKey = tool.wait && randomBytes(32).toString('hex');
    const earlierKey = this.inDoubt.keyFor(tool.name, args);
    const step =
      (callbackKey ?? earlierKey)
        ? { ...recorded, detail: { ...recorded.detail, callbackKey, idempotencyKey: earlierKey } }
        : recorded;
    const idempotencyKey = idempotencyKeyOf(this.brief.context.runId, step);
    return { kind: 'start', steps: [step], call, tool, args, callbackKey, idempotencyKey };
  }

  /** A call that was recorded by a worker that then stopped, so its tool may have started. Or it has waited for a sign-in. */
  private async resume(call: CallState, tool: ToolDefinition | undefined, args: Arguments | null): Promise<Plan> {
    const recorded = call.recorded!;
    const callbackKey = recorded.detail?.callbackKey;
    if (tool?.wait && callbackKey && (await this.brief.hasEarlyResult(call.id)))
      return { kind: 'wait', steps: [waitingStep(call, tool)] };
    const idempotencyKey = idempotencyKeyOf(this.brief.context.runId, recorded);
    const isUnstarted = this.unstarted.delete(call.id);
    const { name } = recorded.payload;
    if (tool?.name === name && args && areSame(args, recorded.payload.arguments)) {
      const mayStart = isUnstarted ? call.decision !== undefined || !needsApproval(tool, args) : tool.idempotent;
      if (mayStart) return { kind: 'start', steps: [], call, tool, args, callbackKey, idempotencyKey };
    }
    return {
      kind: 'done',
      steps: [resultStep({ ...call, name }, tool, isUnstarted ? CHANGED_BEFORE_SIGN_IN : OUTCOME_UNKNOWN)],
    };
  }

  private done(call: CallState, recorded: NewStep, ending: ToolResult & { starts?: InnerRun }): Plan {
    return {
      kind: 'done',
      steps: [recorded, resultStep(call, this.toolOf(call), this.brief.policy.asStored(ending, call))],
    };
  }

  private childrenAmong(calls: CallState[]): number {
    return calls.filter((call) => this.toolOf(call)?.wait?.for === 'agent').length;
  }

  private toolOf(call: CallState): ToolDefinition | undefined {
    return isMadeByCode(call) ? call.tool : this.brief.tools.find(({ name }) => name === call.name);
  }
}

function areSame(args: Arguments, others: Arguments | null | undefined): boolean {
  return fingerprintOf('', args) === fingerprintOf('', others);
}

/** Whether an approval holds under the tool's policy as it is now, which may have changed while the call waited. */
function isStillApproved({ asked, decision }: CallState, tool: ToolDefinition, args: Arguments): boolean {
  // A deploy may give a workflow's step another tool.
  if (asked && asked.payload.name !== tool.name) return false;
  const approver = asked?.payload.approver;
  const needsStaff = approver !== undefined && tool.approver !== 'user';
  if (needsStaff && (decision?.payload.decided_as ?? approver) !== 'staff') return false;
  return areSame(args, decision?.payload.arguments ?? asked?.payload.arguments);
}

/** A value that staff left as it was keeps its source. They are the source of any other. */
function receiptsAfterEdit(receipts: Receipt[], { asked, decision }: CallState, run_id: string): Receipt[] {
  return receipts.map(({ path, value }) => {
    const before = asked?.payload.provenance.find((receipt) => receipt.path === path && receipt.value === value);
    return { path, value, source: before?.source ?? { kind: 'staff', run_id, seq: decision?.seq } };
  });
}

/** Only facts, since a model may repeat it word for word. */
function denial(reason: string | null): ToolResult {
  const why = reason ? ` The reason: ${reason}` : '';
  return { error: 'denied', outcome: 'none', result: `This call was denied, so it did not run. That is final.${why}` };
}
