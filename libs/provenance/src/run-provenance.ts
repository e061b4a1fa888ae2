import { Slices } from '#core';
import type { ToolSpec } from '#llm';
import type { AnswerReceipt, Arguments, ToolResult, Receipt } from '#runs';
import { receiptsForAnswer } from './answer-receipts.js';
import { valuesInAnswer } from './answer-values.js';
import { valuesInArguments } from './argument-values.js';
import type { StatedValue } from './stated-values.js';
import { readDateWords } from './date-words.js';
import { type GuardedValue, guardedValues, type SourceRules } from './guarded-values.js';
import type { KeptIndexes } from './kept-indexes.js';
import { judge, receiptsFor } from './receipts.js';
import { refuseTooMany, refuseUntrusted } from './refusals.js';
import { RunSources } from './run-sources.js';
import type { SourceIndex } from './source-index.js';
import { findUntrusted, MOST_GUARDED_VALUES } from './source-rules.js';
import type { TracedRun } from './source-text.js';
import type { Find, Mention } from './value.types.js';

/** Traces the values in one run's calls and answers. Nothing is read or indexed until one of them holds a value. */
export class RunProvenance {
  private readonly slices: Slices;
  private readonly sources: RunSources;

  constructor(
    private readonly run: TracedRun,
    private readonly kept: KeptIndexes,
    signal: AbortSignal,
  ) {
    this.slices = new Slices(run.userId, signal);
    this.sources = new RunSources(run, kept, this.slices);
  }

  /** For a call of the latest reply. */
  async traceCall(args: Arguments, tool: ToolSpec | undefined): Promise<Receipt[]> {
    const fields = await this.slices.run(valuesInArguments(args));
    if (!fields.length) return [];
    const indexes = await this.sources.seenByLatestReply();
    if (tool) {
      const schema = JSON.stringify([tool.description, tool.parameters]);
      indexes.push(await this.slices.run(this.kept.ofFixedText(schema, 'schema')));
    }
    return receiptsFor(
      fields,
      await this.finderFor(
        fields.flatMap(({ values }) => values),
        indexes,
      ),
    );
  }

  /** Why a call of the latest reply breaks its tool's source rules, if it does. */
  async checkRules(args: Arguments, rules: SourceRules = {}): Promise<ToolResult | undefined> {
    const values: GuardedValue[] = [];
    for (const value of guardedValues(args, rules)) {
      if (values.push(value) > MOST_GUARDED_VALUES) return refuseTooMany(MOST_GUARDED_VALUES);
    }
    if (!values.length) return undefined;
    const indexes = await this.sources.seenByLatestReply();
    return refuseUntrusted(await this.slices.run(findUntrusted(values, indexes)));
  }

  /** For a text of the latest reply. */
  traceAnswer(text: string): Promise<AnswerReceipt[]> {
    return this.traceText(text, () => this.sources.seenByLatestReply());
  }

  /** For a text of a reply that is not in the journal yet. */
  traceDraft(text: string): Promise<AnswerReceipt[]> {
    return this.traceText(text, () => this.sources.upTo(this.run.own.steps.length));
  }

  /** `isStored` says that every step of the run is in the database. */
  close(isStored: boolean): void {
    this.sources.close(isStored);
  }

  private async traceText(text: string, readIndexes: () => Promise<SourceIndex[]>): Promise<AnswerReceipt[]> {
    const answer = await this.slices.run(valuesInAnswer(text));
    if (!answer.values.length) return [];
    const indexes = await readIndexes();
    return this.slices.run(receiptsForAnswer(answer, await this.finderFor(answer.values, indexes)));
  }

  private async finderFor(values: StatedValue[], indexes: SourceIndex[]): Promise<Find> {
    const inIndexes: Find = (key) => indexes.find((index) => index.find(key))?.find(key);
    const lacksDate = values.some((said) => mayBeMoment(said) && judge(said, inIndexes).some(({ source }) => !source));
    const now = new Date(this.run.own.began_at ?? Date.now());
    const inWords = lacksDate ? await readDateWords(indexes, inIndexes, now, this.slices) : undefined;
    return (key) => this.cited(inIndexes(key) ?? inWords?.(key));
  }

  private cited(mention: Mention | undefined): Mention | undefined {
    const source = mention?.source;
    const isOwnMessage = source?.kind === 'user' && source.run_id === this.run.own.id && !source.seq;
    return mention && isOwnMessage ? { ...mention, source: { kind: 'user' } } : mention;
  }
}

function mayBeMoment(said: StatedValue): boolean {
  return [said, ...(said.otherwise ?? [])].some(({ form }) => form === 'date' || form === 'time');
}
