import type { ToolCall } from '#llm';
import {
  type BackgroundCall,
  type Calls,
  type CallSteps,
  foldCall,
  type Receipt,
  type ReplyDetail,
  type Step,
  tokensSpent,
} from '#runs';
import { questionIn } from './questions.js';

export interface CallState extends ToolCall, CallSteps {
  /** Set for a well-formed `ask_user`, which leaves no steps and is answered by the session's next message. */
  question?: string;
  /** Set for a background call, whose values were traced in the run that made it. */
  provenance?: Receipt[];
}

export interface Iteration extends ReplyDetail {
  content: string;
  calls: CallState[];
  isTruncated: boolean;
}

/** A journal folded into iterations. It follows a journal that grows, and reads each step once. */
export class Trace {
  private readonly folded: Iteration[] = [];
  private readonly calls: Calls = new Map();
  private read = 0;

  /** A background call's run has that call in place of a model's reply. */
  constructor(
    private readonly steps: readonly Step[],
    backgroundCall?: BackgroundCall,
    private readonly mayAsk = true,
  ) {
    if (backgroundCall) this.addIteration({ content: '', calls: [{ ...backgroundCall }], isTruncated: false });
  }

  get iterations(): readonly Iteration[] {
    while (this.read < this.steps.length) this.fold(this.steps[this.read++] as Step);
    return this.folded;
  }

  get tokensUsed(): number {
    return tokensSpent(this.steps);
  }

  /** The calls of the latest reply that are still owed a result. */
  get openCalls(): CallState[] {
    return this.iterations.at(-1)?.calls.filter(({ result, question }) => !result && question === undefined) ?? [];
  }

  private fold(step: Step): void {
    if (step.step_type !== 'llm_call') return foldCall(this.calls, step);
    const calls = (step.detail?.calls ?? []).map((call) => ({
      ...call,
      question: this.mayAsk ? questionIn(call) : undefined,
    }));
    const { content, withheld, truncated = false } = step.payload;
    this.addIteration({ ...step.detail, content: withheld ?? content, calls, isTruncated: truncated });
  }

  private addIteration(iteration: Iteration): void {
    for (const call of iteration.calls) this.calls.set(call.id, call);
    this.folded.push(iteration);
  }
}
