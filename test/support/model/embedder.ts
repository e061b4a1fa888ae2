import { createHash } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { Json } from '../json.js';
import { sendJson } from '../loopback.server.js';

/** Embeds a text as its bag of words, so that texts are near exactly when they share words or synonyms. */
export class Embedder {
  dimensions = 512;
  isDown = false;
  /** The cosine of texts that share no word. Models of the e5 family have about 0.75. */
  baseline = 0;
  /** A longer text fails its request, as it does on llama.cpp. */
  maxLength = Infinity;
  /** Maps a word to the one whose meaning it shares. */
  readonly synonyms = new Map<string, string>();
  /** Every text that was embedded. */
  readonly inputs: string[] = [];

  answer(body: Json, response: ServerResponse): void {
    const inputs: string[] = [body.input].flat();
    if (this.isDown) return sendJson(response, 503, { error: { message: 'Embeddings are down.' } });
    if (!inputs.length || inputs.includes('')) return sendJson(response, 400, { error: { message: 'Empty input.' } });
    if (inputs.some(({ length }) => length > this.maxLength))
      return sendJson(response, 500, { error: { message: 'input is too large to process' } });
    this.inputs.push(...inputs);
    // Always floats, like the servers that ignore `encoding_format`.
    const data = inputs.map((text, index) => ({ object: 'embedding', index, embedding: this.embed(text) }));
    sendJson(response, 200, { object: 'list', model: body.model, data, usage: { prompt_tokens: 1, total_tokens: 1 } });
  }

  private embed(text: string): number[] {
    const vector = new Array<number>(this.dimensions).fill(0);
    for (const word of text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [text]) {
      const hash = createHash('sha256').update(this.synonyms.get(word) ?? word);
      vector[hash.digest().readUInt32BE() % this.dimensions]! += 1;
    }
    const length = Math.hypot(...vector);
    // Alternating signs keep the shared part nearly at right angles to any bag of words.
    const shared = (index: number): number => (-1) ** index * Math.sqrt(this.baseline / this.dimensions);
    return vector.map((value, index) => (value / length) * Math.sqrt(1 - this.baseline) + shared(index));
  }
}
