import { z } from 'zod';
import { askInTime, cleanText, HookFailure, isObject, parseJson } from '#core';
import { withoutCardNumbers } from './card-numbers.js';
import { functionOf } from './functions.js';

type Redactor = (text: string) => string | Promise<string>;

const MAY_BE_JSON = /^\s*[[{"]/;
/** A string, of which the last may have been cut off, or a number. */
const JSON_LITERAL = /"[^"\\]*(?:\\[^][^"\\]*)*(?:"|\\?$)|-?\d[\d.e+-]*/gi;

const isJson = (text: string): boolean => MAY_BE_JSON.test(text) && parseJson(text) !== undefined;

export const redactSchema = z
  .array(z.union([z.literal('card_numbers'), functionOf<Redactor>()], 'must be "card_numbers", or a function'))
  .default([]);

/** The config's `redact`, for text from users and tools. Each method rejects with a HookFailure if one of them fails. */
export class Redaction {
  constructor(
    private readonly redactors: z.output<typeof redactSchema>,
    private readonly seconds: number,
  ) {}

  async text(given: string): Promise<string> {
    if (!this.redactors.length) return given;
    // In JSON a line break is "\n", whose letter would join the next word. So such a string is also redacted as it reads.
    const hasEscapes = MAY_BE_JSON.test(given) && given.includes('\\');
    const readable = hasEscapes ? await this.inLiterals(given, (literal) => literal.includes('\\')) : given;
    const text = await this.applyTo(readable);
    const isBroken = text !== readable && isJson(readable) && !isJson(text);
    // Code parses it, so a number that changes must become a string.
    return isBroken ? this.applyTo(await this.inLiterals(readable, () => true)) : text;
  }

  /** Each string in it, but no key, since code reads those. A number that changes becomes a string. */
  async json<Value>(value: Value): Promise<Value> {
    return (this.redactors.length ? await this.walk(value) : value) as Value;
  }

  /** Redacts the chosen strings and numbers of a JSON text one by one, and leaves the rest as it is spelt. */
  private async inLiterals(json: string, isChosen: (literal: string) => boolean): Promise<string> {
    let shown = '';
    let copiedTo = 0;
    for (const { 0: literal, index } of json.matchAll(JSON_LITERAL)) {
      if (!isChosen(literal)) continue;
      const text = literal.startsWith('"') ? parseJson(literal) : literal;
      const redacted = typeof text === 'string' ? await this.text(text) : text;
      if (redacted === text) continue;
      shown += json.slice(copiedTo, index) + JSON.stringify(redacted);
      copiedTo = index + literal.length;
    }
    return shown + json.slice(copiedTo);
  }

  private async applyTo(given: string): Promise<string> {
    let text = given;
    for (const [index, redactor] of this.redactors.entries()) {
      if (!text) break;
      text =
        redactor === 'card_numbers' ? withoutCardNumbers(text) : await this.ask(`redact[${index}]`, redactor, text);
    }
    return text;
  }

  private async walk(value: unknown): Promise<unknown> {
    if (typeof value === 'string' || typeof value === 'number') {
      const text = await this.text(String(value));
      return text === String(value) ? value : text;
    }
    if (!Array.isArray(value) && !isObject(value)) return value;
    const entries: [string, unknown][] = [];
    for (const [key, inner] of Object.entries(value)) entries.push([key, await this.walk(inner)]);
    return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
  }

  private async ask(name: string, redactor: Redactor, text: string): Promise<string> {
    const redacted = await askInTime(name, this.seconds, undefined, () => redactor(text)).catch(
      (error: HookFailure) => {
        // Its message may quote the text, which not even a log may hold.
        error.cause = error.cause instanceof Error ? error.cause.name : undefined;
        throw error;
      },
    );
    if (typeof redacted !== 'string') throw new HookFailure(name, 'gave no text');
    return cleanText(redacted);
  }
}
