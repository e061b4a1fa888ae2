import { Injectable } from '@nestjs/common';
import { toSql } from 'pgvector';
import { Embedder } from '#llm';
import { Log } from '#telemetry';

const PATIENCE_MS = 2000;

export interface Embedding {
  model: string;
  /** In pgvector's text form. */
  vector: string;
}

/** Embeddings for work that somebody is waiting on, which goes on without one if the service is slow or down. */
@Injectable()
export class Embeddings {
  constructor(
    private readonly embedder: Embedder,
    private readonly log: Log,
  ) {}

  async tryEmbed(text: string): Promise<Embedding | undefined> {
    const { model } = this.embedder;
    if (!model || !text.trim()) return undefined;
    try {
      const [vector] = await this.embedder.embed([text], AbortSignal.timeout(PATIENCE_MS));
      return { model, vector: toSql(vector) as string };
    } catch (error) {
      this.log.warn('No embedding; using keywords alone', { error });
      return undefined;
    }
  }
}
