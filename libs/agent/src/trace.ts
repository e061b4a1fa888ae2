import type { ToolCall } from '#llm';
import type { ReplyDetail, Step, StepPayloads } from '#runs';
import { questionIn } from './questions.js';

export interface CallState extends ToolCall {
  /** Set for a well-formed `ask_user`, which leaves no steps and is answered by the session's next message. */
  question?: string;
  asked?: StepPayloads['needs_approval'];
  decision?: StepPayloads['approval'];
  /** Once this is in the journal, the tool may have started. */
  recorded?: StepPayloads['tool_call'];
  result?: StepPayloads['tool_result'];
}

export interface Iteration extends ReplyDetail {
  content: string;
  calls: CallState[];
  tokens: number;
  isTruncated: boolean;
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

  get tokensUsed(): number {
    return this.iterations.reduce((sum, { tokens }) => sum + tokens, 0);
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
      }));
      for (const call of calls) this.calls.set(call.id, call);
      const { content, tokens_used: tokens, truncated = false } = step.payload;
      this.folded.push({ ...step.detail, content, calls, tokens, isTruncated: truncated });
    }
    const call = 'call_id' in step.payload ? this.calls.get(step.payload.call_id) : undefined;
    if (!call) return;
    if (step.step_type === 'needs_approval') call.asked = step.payload;
    if (step.step_type === 'approval') call.decision = step.payload;
    if (step.step_type === 'tool_call') call.recorded = step.payload;
    if (step.step_type === 'tool_result') call.result = step.payload;
  }
}
