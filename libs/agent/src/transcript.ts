import { type Message, type ModelRequest, type ToolSpec, withContext } from '#llm';
import { estimateTokens } from '#text';
import { type Exchange, exchangesOf, messageTokens, replayIteration } from './exchange.js';
import { fit, tokensIn } from './fit.js';
import type { Brief } from './ports.js';
import type { Trace } from './trace.js';

export interface Setting {
  instructions: string;
  tools: ToolSpec[];
  /** Goes with the first message: what is known of the turns before it. */
  background?: string;
  /** Goes with the latest message. */
  context: string;
  /** Tokens for one request's input. */
  budget: number;
}

const GAPS = 'Some of your earlier calls for this message are left out here, to save space.';
// The operator's prompt and tools are never cut. If they fill the budget, the conversation still gets this share.
const LEAST_ROOM = 1 / 4;
const SHRINK_TO = 0.6;

/** The one place that builds a model request. Each request extends the one before it, until the budget is reached. */
export class Transcript {
  private readonly exchanges: Exchange[];
  private room: number;
  private replayed = 0;

  constructor(
    { history, run, files }: Pick<Brief, 'history' | 'run' | 'files'>,
    private readonly trace: Trace,
    private readonly setting: Setting,
  ) {
    const { outcome, attachments, preface } = run.options;
    const user_message = preface ? `${preface}\n\n${run.user_message}` : run.user_message;
    this.exchanges = exchangesOf(history, { ...run, user_message, outcome, attachments }, files);
    const { instructions, tools, background = '', context, budget } = setting;
    const fixed = [instructions, background, context, GAPS].reduce(
      (sum, text) => sum + messageTokens(text),
      estimateTokens(JSON.stringify(tools)),
    );
    this.room = Math.max(budget - fixed, budget * LEAST_ROOM);
  }

  /** The session's earliest turn that the model still sees. */
  get firstTurn(): number {
    return (this.exchanges[0] as Exchange).turn;
  }

  request(): ModelRequest {
    const current = this.exchanges.at(-1) as Exchange;
    for (const iteration of this.trace.iterations.slice(this.replayed)) current.rounds.push(replayIteration(iteration));
    this.replayed = this.trace.iterations.length;
    fit(this.exchanges, this.room);

    const { instructions, background, context, tools } = this.setting;
    const messages: Message[] = [{ role: 'system', content: instructions }];
    for (const [index, exchange] of this.exchanges.entries()) {
      const notes = [
        index === 0 && background,
        exchange === current && context,
        exchange.note,
        exchange.hasGaps && GAPS,
      ].filter(Boolean);
      messages.push({
        role: 'user',
        content: notes.length ? withContext(notes.join('\n\n'), exchange.opening) : exchange.opening,
        ...(exchange.images?.length && { images: exchange.images }),
      });
      for (const round of exchange.rounds) messages.push(...round.messages);
    }
    return { messages, tools };
  }

  /** Makes this run's requests smaller, for a model that holds less than the budget. False if nothing more can go. */
  shrink(): boolean {
    const before = tokensIn(this.exchanges);
    this.room = before * SHRINK_TO;
    fit(this.exchanges, this.room);
    return tokensIn(this.exchanges) < before;
  }
}
