import { type Hook, questionIn, type Verdict, withQuestion } from '#agent';
import { HookFailure } from '#core';
import type { Reply } from '#llm';
import type { NewStep } from '#runs';
import { labelOf } from '../functions/team-functions.js';
import type { HookedRun } from './hooked-run.js';
import { outputCheck } from './output-check.js';

/** Puts the model's text to the team's `reply` function. It is last in the list, and sees only what would be shown. */
export function teamReplies(hooked: HookedRun): Hook {
  if (!hooked.functions.has('reply')) return {};
  return {
    holdsText: true,
    reply: async (reply, { objection, ungrounded, isWithheld }) =>
      objection || ungrounded ? {} : new Review(hooked, reply).of(!isWithheld),
  };
}

class Review {
  private readonly steps: NewStep<'hook'>[] = [];

  constructor(
    private readonly hooked: HookedRun,
    private readonly reply: Reply,
  ) {}

  async of(withContent: boolean): Promise<Verdict> {
    const { reply, steps } = this;
    const calls = [...reply.calls];
    for (const [place, call] of calls.entries()) {
      const question = this.hooked.facts.spec.askUser ? questionIn(call) : undefined;
      const { text, retry } = await this.ask(question);
      if (retry) return { retry, steps };
      if (text?.trim() === '') throw new HookFailure(labelOf('reply'), 'gave a blank question');
      if (text) calls[place] = withQuestion(call, text);
    }
    const { text, retry } = await this.ask(withContent ? reply.content : undefined);
    if (retry) return calls.length ? { isWithheld: true, changes: { calls }, steps } : { retry, steps };
    const output = text === undefined ? {} : await this.outputOf(text);
    return { ...output, changes: { content: text ?? reply.content, calls }, steps };
  }

  private async ask(said: string | undefined): Promise<{ text?: string; retry?: string }> {
    const { text, retry } = (said?.trim() ? await this.hooked.functions.ask('reply', { text: said }) : undefined) ?? {};
    if (!retry && (text ?? said) === said) return {};
    const decided = retry ? { retry } : { text };
    this.steps.push({ step_type: 'hook', payload: { hook: 'reply', ...decided } });
    return decided;
  }

  private async outputOf(content: string): Promise<Verdict> {
    const verdict = (await outputCheck(this.hooked).reply?.({ ...this.reply, content }, {})) ?? {};
    if (verdict.objection) throw new HookFailure(labelOf('reply'), 'gave a text that does not fit the output schema');
    return verdict;
  }
}
