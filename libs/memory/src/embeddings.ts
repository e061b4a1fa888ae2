import { Injectable } from '@nestjs/common';
import { toSql } from 'pgvector';
import { unlessAborted } from '#core';
import { Embedder } from '#llm';
import { Log } from '#telemetry';
import { type Baseline, baselineOf, NEUTRAL_TEXTS } from './baseline.js';
import { shorterStartOf } from './shorter-start.js';

const PATIENCE_MS = 2000;
const NEUTRAL_TIMEOUT_MS = 30_000;

export interface Embedding {
  model: string;
  size: number;
  /** In pgvector's text form. */
  vector: string;
}

export interface QueryEmbedding extends Embedding {
  baseline: Baseline;
}

/** Embeddings for work that somebody is waiting on, which goes on without them if the service is slow or down. */
@Injectable()
export class Embeddings {
  private neutralVectors?: Promise<number[][]>;

  constructor(
    private readonly embedder: Embedder,
    private readonly log: Log,
  ) {}

  get model(): string | null {
    return this.embedder.model;
  }

  /** One for each text, or none at all. */
  async tryEmbed(texts: string[]): Promise<Embedding[]> {
    const { model } = this;
    if (!model || !texts.some((text) => text.trim())) return [];
    const vectors = await this.patiently((signal) => this.embedder.embed(texts, signal));
    return vectors?.map((vector) => toEmbedding(model, vector)) ?? [];
  }

  async tryEmbedQuery(query: string): Promise<QueryEmbedding | undefined> {
    const { model } = this;
    if (!model || !query.trim()) return undefined;
    return this.patiently((signal) => this.embedQuery(model, query, signal));
  }

  private async embedQuery(model: string, query: string, signal: AbortSignal): Promise<QueryEmbedding> {
    const vector = await this.embedStart(query, signal);
    let neutralVectors = await this.neutral(signal);
    // The model has changed under its name.
    if (neutralVectors[0]?.length !== vector.length) {
      this.neutralVectors = undefined;
      neutralVectors = await this.neutral(signal);
    }
    return { ...toEmbedding(model, vector), baseline: baselineOf(vector, neutralVectors) };
  }

  private async embedStart(text: string, signal: AbortSignal): Promise<number[]> {
    try {
      const [vector = []] = await this.embedder.embed([text], signal);
      return vector;
    } catch (error) {
      const start = shorterStartOf(text);
      if (!start || signal.aborted) throw error;
      return this.embedStart(start, signal);
    }
  }

  /** The request outlives a search that gives up on it, or a slow service would never get to finish it. */
  private async neutral(signal: AbortSignal): Promise<number[][]> {
    signal.throwIfAborted();
    this.neutralVectors ??= this.embedder
      .embed(NEUTRAL_TEXTS, AbortSignal.timeout(NEUTRAL_TIMEOUT_MS))
      .catch((error: unknown) => {
        this.neutralVectors = undefined;
        throw error;
      });
    return unlessAborted(this.neutralVectors, signal);
  }

  private async patiently<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T | undefined> {
    try {
      return await work(AbortSignal.timeout(PATIENCE_MS));
    } catch (error) {
      this.log.warn('No embedding; using keywords alone', { error });
      return undefined;
    }
  }
}

function toEmbedding(model: string, vector: number[]): Embedding {
  return { model, size: vector.length, vector: toSql(vector) as string };
}
