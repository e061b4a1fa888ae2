import { Injectable } from '@nestjs/common';
import { toSql } from 'pgvector';
import { Embedder } from '#llm';
import { Log } from '#telemetry';

const PATIENCE_MS = 2000;

export interface Embedding {
  model: string;
  size: number;
  /** In pgvector's text form. */
  vector: string;
}

/** Embeddings for work that somebody is waiting on, which goes on without them if the service is slow or down. */
@Injectable()
export class Embeddings {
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
    try {
      const vectors = await this.embedder.embed(texts, AbortSignal.timeout(PATIENCE_MS));
      return vectors.map((vector) => ({ model, size: vector.length, vector: toSql(vector) as string }));
    } catch (error) {
      this.log.warn('No embedding; using keywords alone', { error });
      return [];
    }
  }
}
