import { estimateTokens } from '#core';
import { type Message, type ModelRequest, type ToolSpec, withContext } from '#llm';
import { type CurrentTurn, type Exchange, exchangesOf, messageTokens, replayIteration, roundOf } from './exchange.js';
import { contextTokens, fit, tokensIn } from './fit.js';
import type { Brief } from './ports.js';
import { type Instructions, systemMessage } from './prompt.js';
import type { Trace } from './trace.js';
import { TurnContexts } from './turn-context.js';

export interface Setting {
  instructions: Instructions;
  tools: ToolSpec[];
  /** Go with the latest message, in this run alone. */
  notes: string[];
  /** The setting for one request's input, of which a memory may take a share. */
  budget: number;
}

const SUMMARY = 'A summary of the conversation before this point:';
const GAPS = 'Some of your earlier calls for this message are left out here, to save space.';
// The operator's prompt and tools are never cut. If they fill the budget, the conversation still gets this share.
const LEAST_ROOM = 1 / 4;
const SHRINK_TO = 0.6;

/**
 * The one place that builds a model request. Each request of a session extends the one before it, which is what
 * providers cache. Once the window is full, old turns give way to their summary in one large step.
 */
export class Transcript {
  private readonly current: CurrentTurn;
  private readonly fixedTokens: number;
  private system: Message[] = [];
  private exchanges: Exchange[] = [];
  private summary: string | null;
  private cutTurn: number;
  /** Set once a model has shown that it holds less than its budget. */
  private mostRoom = Infinity;
  private replayed = 0;
  private builtFrom = -Infinity;
  private isForFallback = false;

  constructor(
    private readonly brief: Brief,
    private readonly trace: Trace,
    private readonly setting: Setting,
  ) {
    const { run, session, beganAt, memories } = brief;
    const { outcome, attachments, output_schema, preface } = run.options;
    this.current = {
      turn: run.turn,
      is_answer: run.is_answer,
      user_message: preface ? `${preface}\n\n${run.user_message}` : run.user_message,
      began_at: beganAt,
      memoryIds: memories.map(({ id }) => id),
      notes: setting.notes,
      outcome,
      attachments,
      output_schema,
    };
    this.summary = session.summary;
    this.cutTurn = session.cut_turn;
    this.buildFrom(-Infinity);
    this.fixedTokens = messageTokens(GAPS) + estimateTokens(JSON.stringify(setting.tools));
  }

  /** `budget` is the input tokens of the model that is about to be asked. What is cut for a fallback is not lost to the session. */
  async request(budget: number, isFallback = false): Promise<ModelRequest> {
    if (this.isForFallback && !isFallback) {
      this.mostRoom = Infinity;
      this.buildFrom(this.builtFrom);
    }
    this.isForFallback = isFallback;
    for (this.fitTo(budget); !isFallback && this.firstTurn - 1 > this.cutTurn; this.fitTo(budget)) await this.cut();
    const messages = [...this.system];
    for (const [index, { context, opening, images, rounds, hasGaps }] of this.exchanges.entries()) {
      const lines = [...(index === 0 ? this.summaryLines : []), ...context, ...(hasGaps ? [GAPS] : [])];
      messages.push({ role: 'user', content: withContext(lines, opening), ...(images?.length && { images }) });
      for (const round of rounds) messages.push(...round.messages);
    }
    const { spec, run } = this.brief;
    const isDue = Boolean(this.trace.iterations.at(-1)?.objection);
    const output = spec.outputSchema && { schema: spec.outputSchema, isDue };
    return { messages, tools: this.setting.tools, output, cacheKey: run.session_id };
  }

  /** Makes this run's requests smaller, for a model that holds less than the budget. False if nothing more can go. */
  shrink(): boolean {
    const before = tokensIn(this.exchanges);
    this.mostRoom = before * SHRINK_TO;
    fit(this.exchanges, this.mostRoom);
    return tokensIn(this.exchanges) < before;
  }

  /** The session's earliest turn that the model still sees. */
  private get firstTurn(): number {
    return (this.exchanges[0] as Exchange).turn;
  }

  private get summaryLines(): string[] {
    return this.summary ? [SUMMARY, this.summary] : [];
  }

  private fitTo(budget: number): void {
    const latest = this.exchanges.at(-1) as Exchange;
    for (const iteration of this.trace.iterations.slice(this.replayed)) latest.rounds.push(replayIteration(iteration));
    this.replayed = this.trace.iterations.length;
    const room = budget - this.fixedTokens - roundOf(this.system).tokens - contextTokens(this.summaryLines);
    const leastRoom = budget * LEAST_ROOM + contextTokens(latest.context);
    fit(this.exchanges, Math.min(Math.max(room, leastRoom), this.mostRoom));
  }

  /** What is left is built anew, as the session's next run will build it. */
  private async cut(): Promise<void> {
    const { firstTurn } = this;
    this.cutTurn = firstTurn - 1;
    this.summary = await this.brief.cut(this.cutTurn);
    this.buildFrom(firstTurn);
  }

  private buildFrom(firstTurn: number): void {
    const { history, memories, earlierMemories = [], files } = this.brief;
    const { instructions, budget } = this.setting;
    const kept = history.filter(({ turn }) => turn >= firstTurn);
    const contexts = new TurnContexts([...earlierMemories, ...memories], budget, (kept[0] ?? this.current).began_at);
    this.system = systemMessage(instructions, contexts.startingTime);
    this.exchanges = exchangesOf(kept, this.current, contexts, files);
    this.replayed = 0;
    this.builtFrom = firstTurn;
  }
}
