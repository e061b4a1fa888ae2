import type { Config } from '#config';
import type { Arguments, NewStep } from '#runs';
import { shorten } from '#text';
import { boundValues, needsApproval, readCall, type ToolContext, type ToolDefinition } from '#tools';
import { executeTool, OUTCOME_UNKNOWN, type Outcome } from './execute-tool.js';
import type { Brief, Journal } from './ports.js';
import type { RunProvenance } from './provenance/provenance.js';
import { refuseUnsourced } from './provenance/receipts.js';
import { ASK_USER } from './questions.js';
import type { CallState } from './trace.js';

/** The share of the context budget that one result may take. */
const RESULT_SHARE = 1 / 4;

interface Start {
  call: CallState;
  tool: ToolDefinition;
  args: Arguments;
}

/** Gives each call of a reply its result: record, then act. `tools` are those that the session allows. */
export class Dispatcher {
  constructor(
    private readonly brief: Brief,
    private readonly journal: Journal,
    private readonly tools: ToolDefinition[],
    private readonly provenance: RunProvenance,
    private readonly config: Config,
  ) {}

  /** Settles every call that can be, side by side, and gives a step for each one that must wait for a decision. */
  async settle(calls: CallState[]): Promise<NewStep<'needs_approval'>[]> {
    const plans: (Start | NewStep<'needs_approval'>)[] = [];
    for (const call of calls) {
      const plan = await this.prepare(call);
      if (plan) plans.push(plan);
    }
    const starts = plans.filter((plan) => 'tool' in plan);
    if (starts.length) {
      await this.journal.commit();
      await this.journal.confirmLease();
      this.journal.signal.throwIfAborted();
      await Promise.all(starts.map((start) => this.execute(start)));
      this.journal.signal.throwIfAborted();
    }
    return plans.filter((plan) => 'step_type' in plan);
  }

  /** Records the call, and its result too if it is not to run. */
  private async prepare(call: CallState): Promise<Start | NewStep<'needs_approval'> | undefined> {
    const { id: call_id, name, decision } = call;
    const { grounding } = this.brief.spec;
    const tool = this.tools.find((allowed) => allowed.name === name);
    const bound = tool ? this.boundValuesOf(call, tool) : {};
    const { shown, refusal } = readCall(call.arguments, name === ASK_USER.name ? ASK_USER : tool, grounding, bound);
    const start = tool && shown.arguments && !refusal ? { call, tool, args: shown.arguments } : undefined;

    // Recorded by a worker that then stopped, so the tool may have started.
    if (call.recorded) return start?.tool.idempotent ? start : this.finish(call, OUTCOME_UNKNOWN, 0);
    const modelsArguments = Object.entries(shown.arguments ?? {}).filter(([key]) => !Object.hasOwn(bound, key));
    const provenance = await this.provenance.trace(Object.fromEntries(modelsArguments), tool);
    const objection = refusal ?? (grounding === 'verified' ? refuseUnsourced(provenance) : undefined);
    const policy = { visible: tool?.visible || undefined, bound: tool?.bind && Object.keys(bound) };
    if (start && !objection && !decision && needsApproval(start.tool, start.args)) {
      const approver = this.brief.run.agent === null ? undefined : (start.tool.approver ?? 'staff');
      return {
        step_type: 'needs_approval',
        payload: { call_id, name, arguments: start.args, provenance, approver, ...policy },
      };
    }

    const approver = call.asked?.approver;
    this.journal.record({
      step_type: 'tool_call',
      payload: { call_id, name, ...shown, provenance, approver, ...policy },
    });
    const outcome = decision?.approved === false ? denial(decision.reason) : objection;
    return outcome ? this.finish(call, outcome, 0) : start;
  }

  /** A call that was approved or started keeps the values that it had then, though the user's attributes change. */
  private boundValuesOf({ asked, recorded }: CallState, tool: ToolDefinition): Arguments {
    const values = boundValues(tool, this.brief.user.endUser);
    const earlier = recorded ?? asked;
    for (const name of earlier?.bound ?? []) values[name] = earlier?.arguments?.[name];
    return values;
  }

  private async execute({ call, tool, args }: Start): Promise<void> {
    const { run, user } = this.brief;
    const context: ToolContext = {
      userId: run.user_id,
      sessionId: run.session_id,
      runId: run.id,
      agent: run.agent ?? undefined,
      endUser: user.endUser,
      idempotencyKey: `${run.id}:${call.id}`,
      signal: this.journal.signal,
    };
    const startedAt = performance.now();
    const outcome = await executeTool(tool, args, context, tool.timeout ?? this.config.env.TOOL_TIMEOUT);
    // Whoever ends the run closes the calls that it cut off.
    if (!outcome) return;
    this.finish(call, outcome, performance.now() - startedAt);
    void this.journal.commit();
  }

  private finish({ id, name }: CallState, { result, error }: Outcome, ms: number): undefined {
    const shown = shorten(this.config.redact(result), this.config.env.CONTEXT_TOKENS * RESULT_SHARE);
    const visible = this.tools.find((tool) => tool.name === name)?.visible || undefined;
    this.journal.record({
      step_type: 'tool_result',
      payload: { call_id: id, name, result: shown, error, duration_ms: Math.round(ms), visible },
    });
  }
}

function denial(reason: string | null): Outcome {
  const why = reason ? ` Their reason: ${reason}` : '';
  return {
    error: 'denied',
    result: `The person who approves calls denied this one, so it did not run. Do not try it again unless asked.${why}`,
  };
}
