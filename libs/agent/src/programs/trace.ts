import { type Calls, foldCall, type ReplyDetail, type Step, tokensSpent } from '#runs';
import type { CallState } from '../program.js';
import { questionIn } from './questions.js';

export interface ModelsCall extends CallState {
  /** Set for a well-formed `ask_user`, which leaves no steps and is answered by the session's next message. */
  question?: string;
}

export interface Iteration extends ReplyDetail {
  content: string;
  calls: ModelsCall[];
  isTruncated: boolean;
  /** The user's messages that came after it, and before the next. */
  followedBy: string[];
}

/** A journal folded into iterations. It follows a journal that grows, and reads each step once. */
export class Trace {
  private readonly folded: Iteration[] = [];
  /** The user's messages that came before the first reply. */
  private readonly early: string[] = [];
  private readonly calls: Calls = new Map();
  private read = 0;

  constructor(
    private readonly steps: readonly Step[],
    private readonly mayAsk = true,
  ) {}

  get iterations(): readonly Iteration[] {
    this.catchUp();
    return this.folded;
  }

  get earlyMessages(): readonly string[] {
    this.catchUp();
    return this.early;
  }

  get tokensUsed(): number {
    return tokensSpent(this.steps);
  }

  /** The calls of the latest reply that are still owed a result. */
  get openCalls(): CallState[] {
    return this.iterations.at(-1)?.calls.filter(({ result, question }) => !result && question === undefined) ?? [];
  }

  private catchUp(): void {
    while (this.read < this.steps.length) this.fold(this.steps[this.read++] as Step);
  }

  private fold(step: Step): void {
    if (step.step_type === 'user_message' && !step.payload.turned_away)
      (this.folded.at(-1)?.followedBy ?? this.early).push(step.payload.content);
    if (step.step_type !== 'llm_call') return foldCall(this.calls, step);
    const calls: ModelsCall[] = (step.detail?.calls ?? []).map((call) => ({
      ...call,
      question: this.mayAsk ? questionIn(call) : undefined,
    }));
    const { content, withheld, truncated = false } = step.payload;
    for (const call of calls) this.calls.set(call.id, call);
    this.folded.push({ ...step.detail, content: withheld ?? content, calls, isTruncated: truncated, followedBy: [] });
  }
}
