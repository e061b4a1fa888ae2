import {
  type Arguments,
  type CallOutcome,
  type Calls,
  fingerprintOf,
  foldCall,
  isInDoubt,
  modelsArguments,
  type Step,
} from '#runs';
import type { ToolDefinition } from '#tools';
import type { Brief } from './ports.js';

const REPEATED: CallOutcome = {
  error: 'repeated',
  result:
    'Refused, so the tool did not run: an identical call may already have acted. Check what happened with another tool, or tell the user that you are not sure.',
};

/** The calls whose effect a run is in doubt about. Making one again could do a thing twice. */
export class CallsInDoubt {
  private readonly fingerprints = new Set<string>();
  private readonly calls: Calls = new Map();
  private read = 0;

  /** `steps` may grow. */
  constructor(
    { run }: Brief,
    private readonly steps: readonly Step[],
  ) {
    const { outcome } = run.options;
    // The background call that this run is told of.
    if (outcome && isInDoubt(outcome)) this.fingerprints.add(fingerprintOf(outcome.name, outcome.arguments));
  }

  /** `args` are the model's own. */
  refuseRepeat({ name, idempotent }: ToolDefinition, args: Arguments): CallOutcome | undefined {
    if (idempotent) return undefined;
    while (this.read < this.steps.length) this.fold(this.steps[this.read++] as Step);
    return this.fingerprints.size && this.fingerprints.has(fingerprintOf(name, args)) ? REPEATED : undefined;
  }

  private fold(step: Step): void {
    foldCall(this.calls, step);
    if (step.step_type !== 'tool_result' || !isInDoubt(step.payload)) return;
    const { call_id, name } = step.payload;
    this.fingerprints.add(fingerprintOf(name, modelsArguments(this.calls.get(call_id)?.recorded?.payload)));
  }
}
