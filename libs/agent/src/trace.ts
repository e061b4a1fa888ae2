import type { Opaque, ToolCall } from '#llm';
import type { Step, StepPayloads } from '#runs';
import { questionIn } from './questions.js';

export interface CallState extends ToolCall {
  /** Set for a well-formed `ask_user`, which leaves no steps and is answered by the session's next message. */
  question?: string;
  decision?: StepPayloads['approval'];
  /** Whether its `tool_call` is in the journal, and so whether the tool may have started. */
  isRecorded: boolean;
  result?: StepPayloads['tool_result'];
}

export interface Iteration {
  content: string;
  calls: CallState[];
  opaque?: Opaque;
}

/** A journal folded into iterations. It follows a journal that grows, and reads each step once. */
export class Trace {
  private readonly folded: Iteration[] = [];
  private readonly calls = new Map<string, CallState>();
  private read = 0;

  constructor(private readonly steps: readonly Step[]) {}

  get iterations(): readonly Iteration[] {
    while (this.read < this.steps.length) this.fold(this.steps[this.read++] as Step);
    return this.folded;
  }

  /** The calls of the latest reply that are still owed a result. */
  get openCalls(): CallState[] {
    return this.iterations.at(-1)?.calls.filter(({ result, question }) => !result && question === undefined) ?? [];
  }

  private fold(step: Step): void {
    if (step.step_type === 'llm_call') {
      const calls = (step.detail?.calls ?? []).map((call) => ({
        ...call,
        question: questionIn(call),
        isRecorded: false,
      }));
      for (const call of calls) this.calls.set(call.id, call);
      this.folded.push({ content: step.payload.content, calls, opaque: step.detail?.opaque });
    }
    const call = 'call_id' in step.payload ? this.calls.get(step.payload.call_id) : undefined;
    if (!call) return;
    if (step.step_type === 'approval') call.decision = step.payload;
    if (step.step_type === 'tool_call') call.isRecorded = true;
    if (step.step_type === 'tool_result') call.result = step.payload;
  }
}
