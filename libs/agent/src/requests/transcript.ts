import { estimateTokens } from '#core';
import { type Message, type ModelRequest, type ToolSpec, withContext } from '#llm';
import {
  type CurrentTurn,
  type Exchange,
  exchangesOf,
  messageTokens,
  replayIteration,
  roundOf,
  withJoined,
} from './exchange.js';
import { contextTokens, fit, tokensIn } from './fit.js';
import type { Question, Run } from '../program.js';
import { systemMessage } from './prompt.js';
import type { Trace } from '../programs/trace.js';
import { TurnContexts } from './turn-context.js';

const SUMMARY = 'A summary of the conversation before this point:';
const GAPS = 'Some of your earlier calls for this message are left out here, to save space.';
// The operator's prompt and tools are never cut. If they fill the budget, the conversation still gets this share.
const LEAST_ROOM = 1 / 4;
const SHRINK_TO = 0.6;

/**
 * The one place that builds a model request. Each request of a session extends the one before it, which is what
 * providers cache. Once the window is full, old turns give way to their summary in one large step.
 */
export class Transcript implements Question {
  private fixed?: { tools: ToolSpec[]; tokens: number };
  private system: Message[] = [];
  private exchanges: Exchange[] = [];
  private summary: string | null;
  private cutTurn: number;
  /** Set once a model has shown that it holds less than its budget. */
  private mostRoom = Infinity;
  /** How many of this run's iterations are in its exchange. Unset until its early messages are. */
  private replayed?: number;
  private builtFrom = -Infinity;
  private isForFallback = false;

  constructor(
    private readonly brief: Run['brief'],
    private readonly trace: Trace,
    /** It gives the same array for as long as they are the same. */
    private readonly offered: () => ToolSpec[],
    private readonly current: CurrentTurn,
  ) {
    const { session } = brief;
    this.summary = session.summary;
    this.cutTurn = session.cut_turn;
    this.buildFrom(-Infinity);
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
    const { spec, cacheKey } = this.brief;
    const isDue = Boolean(this.trace.iterations.at(-1)?.objection);
    const output = spec.outputSchema && { schema: spec.outputSchema, isDue };
    return { messages, tools: this.offered(), output, cacheKey };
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

  private get fixedTokens(): number {
    const tools = this.offered();
    if (this.fixed?.tools !== tools)
      this.fixed = { tools, tokens: messageTokens(GAPS) + estimateTokens(JSON.stringify(tools)) };
    return this.fixed.tokens;
  }

  private get summaryLines(): string[] {
    return this.summary ? [SUMMARY, this.summary] : [];
  }

  private fitTo(budget: number): void {
    const latest = this.exchanges.at(-1) as Exchange;
    const { earlyMessages } = this.trace;
    if (this.replayed === undefined && earlyMessages.length) latest.rounds.push(withJoined([], earlyMessages));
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
    const { history, memories, earlierMemories, files, contextTokens: budget } = this.brief;
    const kept = history.filter(({ turn }) => turn >= firstTurn);
    const contexts = new TurnContexts([...earlierMemories, ...memories], budget, (kept[0] ?? this.current).began_at);
    this.system = systemMessage(this.brief, this.current, contexts.startingTime);
    this.exchanges = exchangesOf(kept, this.current, contexts, files);
    this.replayed = undefined;
    this.builtFrom = firstTurn;
  }
}
