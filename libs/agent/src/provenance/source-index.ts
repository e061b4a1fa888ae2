import type { Source } from '#runs';
import { spelledFigures } from './figures.js';
import { identifiersInPieces } from './in-pieces.js';
import { findValues, type Spelling, type Value } from './values.js';

export interface Mention {
  source: Source;
  /** How the source spells the value. */
  text: string;
}

const BYTES_PER_KEY = 150;
const LOOKS_LIKE_JSON = /^\s*(?:\{\s*"|\[\s*(?:[{["]|[-\d.]+\s*,))/;
const STRING_OR_COMMA = /"[^"\\]*(?:\\.[^"\\]*)*(?:"|\\?$)|,/g;

/** Where each value was mentioned: by the user if they did, and otherwise most recently. */
export class SourceIndex {
  private readonly mentions = new Map<string, Mention>();
  private characters = 0;

  /** About how much memory this holds. A spelling may keep the whole text that it was cut from. */
  get bytes(): number {
    return this.characters + (this.mentions.size + 1) * BYTES_PER_KEY;
  }

  /** What is in `echoOf` came from the model, so this text is no source for it. */
  add(text: string, source: Source, echoOf?: string): this {
    const spellings = spellingsIn(text);
    this.characters += text.length;
    const echoed = new Set(echoOf && spellings.length ? spellingsIn(echoOf).flatMap(({ keys }) => keys) : []);
    for (const spelling of spellings) {
      if (spelling.keys.some((key) => echoed.has(key))) continue;
      const mention = { source, text: spelling.text };
      for (const key of spelling.keys) {
        if (source.kind === 'user' || this.mentions.get(key)?.source.kind !== 'user') this.mentions.set(key, mention);
      }
    }
    return this;
  }

  find(key: string): Mention | undefined {
    return this.mentions.get(key);
  }
}

/** Every way to read the text's values. */
function spellingsIn(raw: string): Spelling[] {
  const text = LOOKS_LIKE_JSON.test(raw) ? raw.replace(STRING_OR_COMMA, unescape) : raw;
  const found = new Set<Spelling>([...spelledFigures(text), ...identifiersInPieces(text)]);
  const collect = (value: Value): void => {
    value.parts?.forEach(collect);
    for (const spelling of [...(value.wholes ?? []), value]) found.add(spelling);
  };
  findValues(text).forEach(collect);
  return [...found];
}

// Not JSON.parse: a result may be cut short, and its long numbers must keep every digit.
function unescape(piece: string): string {
  if (piece === ',') return ', ';
  return piece.replace(/\\(?:u([\da-f]{4})|([bfnrt])|(.))/gi, (_, code?: string, blank?: string, other?: string) =>
    code ? String.fromCharCode(parseInt(code, 16)) : blank ? '\n' : (other as string),
  );
}
