import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { cleanText } from '#core';
import { embeddingsSpan, Metrics, Tracing } from '#telemetry';
import { AttemptError } from './attempt.error.js';
import { isBlank } from './history.js';
import type { Endpoint } from './http/endpoint.js';
import { shownMessage } from './http/provider-error.js';
import { fieldsOf, itemsOf } from './loose-json.js';
import { ModelDirectory } from './model.directory.js';
import type { Limits } from './model.port.js';

// A token is at least a byte, so these keep any text under 8,192 tokens and any request under 300,000.
const MAX_TEXT_BYTES = 8000;
const MAX_BATCH_BYTES = 256_000;
// OpenAI takes 2,048, but compatible servers take fewer.
const MAX_BATCH_TEXTS = 100;

interface Server {
  name: string;
  endpoint: Endpoint;
}

@Injectable()
export class Embedder {
  /** The name that the provider knows the model by, or null if there is none. */
  readonly model: string | null;
  private readonly server?: Server;

  constructor(
    private readonly config: Config,
    directory: ModelDirectory,
    private readonly metrics: Metrics,
    private readonly tracing: Tracing,
  ) {
    const name = config.env.EMBEDDING_MODEL;
    const address = name.toLowerCase() === 'none' ? undefined : directory.address(name);
    this.server = address && { name: address.name, endpoint: directory.endpointAt(address) };
    this.model = address?.name ?? null;
  }

  /** A vector for each text, made from its first 8,000 bytes. Nothing is retried. */
  async embed(texts: string[], signal: AbortSignal): Promise<number[][]> {
    if (!this.server) throw new Error('No embedding model is configured.');
    const limits = { signal, deadline: performance.now() + this.config.env.LLM_TOTAL_TIMEOUT * 1000 };
    const startedAt = performance.now();
    try {
      const vectors: number[][] = [];
      for (const batch of toBatches(texts.map(toInput))) vectors.push(...(await request(this.server, batch, limits)));
      if (vectors.some(({ length }) => length !== vectors[0]?.length)) throw junk('The vectors differ in size.');
      this.report(this.server.name, startedAt);
      return vectors;
    } catch (error) {
      this.report(this.server.name, startedAt, error instanceof AttemptError ? error.code : 'aborted');
      if (!(error instanceof AttemptError)) throw error;
      // eslint-disable-next-line preserve-caught-error -- the cause's message is not redacted
      throw new Error(`The embedding model ${this.model} failed: ${shownMessage(this.config, error)}`);
    }
  }

  private report(model: string, startedAt: number, error?: string): void {
    const durationMs = performance.now() - startedAt;
    this.metrics.embeddingSeconds.observe({ model, outcome: error ?? 'ok' }, durationMs / 1000);
    this.tracing.add(() => embeddingsSpan(model, { durationMs, error }));
  }
}

async function request({ name, endpoint }: Server, input: string[], limits: Limits): Promise<number[][]> {
  let data: readonly unknown[] = [];
  const body = endpoint.withExtraBody({ model: name, input, encoding_format: 'float' as const });
  await endpoint.exchange(
    (client, options) => client.embeddings.create(body, options),
    (frame) => void (data = itemsOf(frame.data)),
    limits,
  );
  if (data.length !== input.length) throw junk(`${data.length} vectors came for ${input.length} texts.`);
  const items = data.map(fieldsOf);
  // The index decides the order, unless the server leaves it out or gives every vector the same.
  const isIndexed = new Set(items.map(({ index }) => index)).size === items.length;
  if (isIndexed) items.sort((a, b) => Number(a.index ?? 0) - Number(b.index ?? 0));
  return items.map(({ embedding }) => {
    if (!isVector(embedding)) throw junk('A vector is not a list of finite numbers, or is all zeros.');
    return embedding;
  });
}

/** Judged as 32-bit floats, which is how vectors are stored. */
function isVector(value: unknown): value is number[] {
  const items = itemsOf(value);
  const isFinite = items.every((item) => typeof item === 'number' && Number.isFinite(Math.fround(item)));
  return isFinite && items.some((item) => Math.fround(item as number) !== 0);
}

function junk(message: string): AttemptError {
  return new AttemptError('unreadable_reply', message);
}

function toInput(text: string): string {
  const clean = cleanText(text);
  const fits = Buffer.byteLength(clean) <= MAX_TEXT_BYTES;
  const start = fits ? clean : clean.slice(0, new TextEncoder().encodeInto(clean, new Uint8Array(MAX_TEXT_BYTES)).read);
  // One empty input would fail its whole batch.
  return isBlank(start) ? '(empty)' : start;
}

function toBatches(inputs: string[]): string[][] {
  const batches: string[][] = [];
  let batch: string[] = [];
  let bytes = Infinity;
  for (const input of inputs) {
    const size = Buffer.byteLength(input);
    if (batch.length === MAX_BATCH_TEXTS || bytes + size > MAX_BATCH_BYTES) {
      batches.push((batch = []));
      bytes = 0;
    }
    batch.push(input);
    bytes += size;
  }
  return batches;
}
