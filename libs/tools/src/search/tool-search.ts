import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import {
  Bm25,
  isStopWord,
  keywordsOf,
  queryKeywordsOf,
  type SlicedWork,
  Slices,
  unlessAborted,
  withDeadline,
} from '#core';
import { Embedder, type ToolSpec } from '#llm';
import { closenessBeyondChance, cosineOf, Embeddings } from '#memory';
import { Log } from '#telemetry';
import { textOf } from './tool-text.js';

/** BM25's usual one. */
const LENGTH_WEIGHT = 0.75;
const TEXTS_PER_REQUEST = 16;
/** Any model takes this much. */
const EMBEDDED_CHARACTERS = 500;
const EMBEDDING_TIMEOUT_SECONDS = 30;
/** How long a search waits for vectors that are still being made. */
const PATIENCE_MS = 2000;
const MOST_VECTORS = 10_000;

interface Entry {
  /** The start of its text. */
  embedded: string;
  counts: Map<string, number>;
}

const termsIn = (keywords: string): string[] => keywords.split(' ').filter((term) => term && !isStopWord(term));

/** Ranks tools as passages are ranked, by keywords and by meaning together. They are few, so its index is in memory. */
@Injectable()
export class ToolSearch {
  private readonly entries = new WeakMap<ToolSpec, Entry>();
  private readonly vectors = new LRUCache<string, Float32Array>({ max: MOST_VECTORS });
  private embedding: Promise<void> = Promise.resolve();

  constructor(
    private readonly embedder: Embedder,
    private readonly embeddings: Embeddings,
    private readonly log: Log,
  ) {}

  /** Best first, and only those that match at all. */
  async rank<Tool extends ToolSpec>(tools: readonly Tool[], query: string, slices: Slices): Promise<Tool[]> {
    const entries = await slices.run(this.index(tools));
    const inTime = unlessAborted(this.embed(entries), AbortSignal.timeout(PATIENCE_MS)).catch(() => undefined);
    const [meant] = await Promise.all([this.embeddings.tryEmbedQuery(query), inTime]);
    const queryVector = meant && (JSON.parse(meant.vector) as number[]);
    const terms = [...new Set(termsIn(queryKeywordsOf(query)))];
    const holders = new Map(terms.map((term) => [term, entries.filter(({ counts }) => counts.has(term)).length]));
    const meanLength = entries.reduce((sum, { counts }) => sum + counts.size, 0) / entries.length;
    const bm25 = new Bm25(terms, { size: entries.length, meanLength, holders }, LENGTH_WEIGHT);
    const { fullScore } = bm25;
    const scored = entries.map(({ counts, embedded }, index) => {
      const byWords = bm25.score({ length: counts.size, counts: terms.map((term) => [term, counts.get(term) ?? 0]) });
      const vector = this.vectors.get(embedded);
      const similarity = vector && vector.length === queryVector?.length ? cosineOf(queryVector, vector) : null;
      return {
        tool: tools[index]!,
        score: (byWords && byWords / fullScore) + closenessBeyondChance(similarity, meant?.baseline),
      };
    });
    return scored
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .map(({ tool }) => tool);
  }

  /** So that the first search finds their vectors there. */
  async prepare(tools: readonly ToolSpec[], signal: AbortSignal): Promise<void> {
    await this.embed(await new Slices('tool search', signal).run(this.index(tools)), signal);
  }

  private *index(tools: readonly ToolSpec[]): SlicedWork<Entry[]> {
    for (const tool of tools.filter((each) => !this.entries.has(each))) {
      const text = textOf(tool);
      const counts = new Map<string, number>();
      for (const term of termsIn(keywordsOf(text))) counts.set(term, (counts.get(term) ?? 0) + 1);
      this.entries.set(tool, { embedded: text.slice(0, EMBEDDED_CHARACTERS).toWellFormed(), counts });
      yield;
    }
    return tools.map((tool) => this.entries.get(tool)!);
  }

  /** One after another, so that searches which come together embed nothing twice. */
  private embed(entries: Entry[], signal?: AbortSignal): Promise<void> {
    const missing = (): string[] => entries.flatMap(({ embedded }) => (this.vectors.has(embedded) ? [] : embedded));
    if (!this.embedder.model || !missing().length) return Promise.resolve();
    const embedMissing = async (): Promise<void> => {
      for (const texts = missing(); texts.length && !signal?.aborted;) {
        const batch = texts.splice(0, TEXTS_PER_REQUEST);
        const vectors = await this.embedder.embed(batch, withDeadline(signal, EMBEDDING_TIMEOUT_SECONDS));
        for (const [index, text] of batch.entries()) this.vectors.set(text, Float32Array.from(vectors[index]!));
      }
    };
    return (this.embedding = this.embedding.then(embedMissing).catch((error: unknown) => {
      if (!signal?.aborted) this.log.warn('Some tools have no vector, and are found by keywords alone', { error });
    }));
  }
}
