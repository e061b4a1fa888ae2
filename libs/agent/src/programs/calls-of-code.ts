import { type Calls, type CallSteps, foldCall, type Step } from '#runs';
import type { CallState } from '../program.js';

/** The calls that a script or a workflow has asked for, each with its steps. It follows a journal that grows. */
export class CallsOfCode {
  /** In the order in which they were stored. */
  readonly results: Step<'tool_result'>[] = [];
  private readonly known: Calls = new Map();
  private readonly open = new Map<string, CallState>();
  private read = 0;

  /** `isOwn` tells its calls from any others of the run. */
  constructor(
    private readonly steps: readonly Step[],
    private readonly isOwn: (callId: string) => boolean = () => true,
  ) {}

  /** Those that were asked for, and have no result. */
  get owed(): CallState[] {
    this.catchUp();
    return [...this.open.values()];
  }

  /** Gives it with whatever an earlier execution has stored of it. */
  add(asked: CallState): CallState {
    this.catchUp();
    const call = Object.assign(this.known.get(asked.id) ?? {}, asked);
    this.known.set(call.id, call);
    if (!call.result) this.open.set(call.id, call);
    return call;
  }

  get(callId: string): CallSteps | undefined {
    return this.known.get(callId);
  }

  /** Those with any step, whether or not this execution has asked for them. */
  stored(): Calls {
    this.catchUp();
    return new Map([...this.known].filter(([, { asked, recorded }]) => asked ?? recorded));
  }

  catchUp(): void {
    while (this.read < this.steps.length) {
      const step = this.steps[this.read++]!;
      if (!('call_id' in step.payload) || !this.isOwn(step.payload.call_id ?? '')) continue;
      foldCall(this.known, step);
      if (step.step_type !== 'tool_result') continue;
      this.results.push(step);
      this.open.delete(step.payload.call_id);
    }
  }
}
