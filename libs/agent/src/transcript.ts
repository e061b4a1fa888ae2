import { type Message, type ModelRequest, type ToolSpec, withContext } from '#llm';
import { type Exchange, exchangesOf, replayIteration } from './exchange.js';
import type { Brief } from './ports.js';
import type { Trace } from './trace.js';

export interface Setting {
  instructions: string;
  context: string;
  tools: ToolSpec[];
  /** Tokens for one request's input. */
  budget: number;
}

/** The one place that builds a model request. Each request extends the one before it. */
export class Transcript {
  private readonly exchanges: Exchange[];
  private replayed = 0;

  constructor(
    { history, run }: Pick<Brief, 'history' | 'run'>,
    private readonly trace: Trace,
    private readonly setting: Setting,
  ) {
    this.exchanges = exchangesOf(history, run);
  }

  request(): ModelRequest {
    const current = this.exchanges.at(-1) as Exchange;
    for (const iteration of this.trace.iterations.slice(this.replayed)) current.rounds.push(replayIteration(iteration));
    this.replayed = this.trace.iterations.length;

    const { instructions, context, tools } = this.setting;
    const messages: Message[] = [{ role: 'system', content: instructions }];
    for (const exchange of this.exchanges) {
      messages.push({
        role: 'user',
        content: exchange === current ? withContext(context, exchange.opening) : exchange.opening,
      });
      for (const round of exchange.rounds) messages.push(...round.messages);
    }
    return { messages, tools };
  }

  /** Drops the older half of the earlier exchanges. False if there is none. */
  shrink(): boolean {
    return this.exchanges.splice(0, Math.floor(this.exchanges.length / 2)).length > 0;
  }
}
