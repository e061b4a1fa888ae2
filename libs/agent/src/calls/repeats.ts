import {
  type Arguments,
  type Calls,
  type DoubtfulRun,
  fingerprintOf,
  foldCall,
  idempotencyKeyOf,
  isInDoubt,
  modelsArguments,
  type Step,
  type ToolResult,
} from '#runs';
import type { ToolDefinition } from '#tools';
import type { Brief } from '../ports.js';

const REPEATED: ToolResult = {
  error: 'repeated',
  outcome: 'none',
  result:
    'Refused, so the tool did not run: an identical call may already have acted. Check what happened with another tool, or tell the user that you are not sure.',
};

/** The calls of a conversation that may have acted. Making one again could do a thing twice. */
export class CallsInDoubt {
  /** Of this run and its relatives, by the model's own arguments. */
  private readonly refused = new Set<string>();
  /** The idempotency keys of calls in doubt, each with its call's fingerprint. */
  private readonly keys = new Map<string, string>();
  /** The keys under which a later call has given a result. */
  private readonly settledKeys = new Set<string>();
  private readonly calls: Calls = new Map();
  private read = 0;

  /** `steps` may grow. */
  constructor(
    private readonly brief: Brief,
    private readonly steps: readonly Step[],
  ) {}

  /** Call it before the calls of each reply are planned. */
  async refresh(): Promise<void> {
    for (const run of await this.brief.readDoubtfulRuns()) {
      const calls: Calls = new Map();
      for (const step of run.steps) this.fold(run, calls, step);
    }
    const own = { id: this.brief.context.runId, is_relative: true };
    while (this.read < this.steps.length) this.fold(own, this.calls, this.steps[this.read++] as Step);
  }

  /** `args` are the model's own. */
  refuseRepeat({ name, idempotent }: ToolDefinition, args: Arguments): ToolResult | undefined {
    return !idempotent && this.refused.size && this.refused.has(fingerprintOf(name, args)) ? REPEATED : undefined;
  }

  /** The key of an identical call that is still in doubt, by which its service can tell that the two are one. */
  keyFor(name: string, args: Arguments): string | undefined {
    if (!this.keys.size) return undefined;
    const wanted = fingerprintOf(name, args);
    return [...this.keys].find(([key, fingerprint]) => fingerprint === wanted && !this.settledKeys.has(key))?.[0];
  }

  private fold(run: Omit<DoubtfulRun, 'steps'>, calls: Calls, step: Step): void {
    foldCall(calls, step);
    if (step.step_type !== 'tool_result') return;
    const { call_id, name, error } = step.payload;
    const { recorded } = calls.get(call_id) ?? {};
    if (!recorded) return;
    const key = idempotencyKeyOf(run.id, recorded);
    if (error === null) this.settledKeys.add(key);
    if (!isInDoubt(step.payload)) return;
    this.keys.set(key, fingerprintOf(name, recorded.payload.arguments));
    if (run.is_relative) this.refused.add(fingerprintOf(name, modelsArguments(recorded.payload)));
  }
}
