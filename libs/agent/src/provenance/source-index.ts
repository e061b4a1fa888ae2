import type { SlicedWork } from '#fairness';
import type { Source } from '#runs';
import { spelledFigures } from './figures.js';
import { identifiersInPieces } from './in-pieces.js';
import { findValues, type Spelling, type Value } from './values.js';

export interface Mention {
  source: Source;
  /** How the source spells the value. */
  text: string;
}

interface Generation {
  mentions: Map<string, Mention>;
  /** About how much memory it holds. A spelling may keep the whole text that it was cut from. */
  bytes: number;
}

const BYTES_PER_KEY = 150;
const GENERATION_BYTES = 4_000_000;
const LOOKS_LIKE_JSON = /^\s*(?:\{\s*"|\[\s*(?:[{["]|[-\d.]+\s*,))/;
const STRING_OR_COMMA = /"[^"\\]*(?:\\.[^"\\]*)*(?:"|\\?$)|,/g;

/** Where each value was last mentioned. Beyond `mostBytes` it forgets the oldest mentions, a generation at a time. */
export class SourceIndex {
  /** Newest first. */
  private readonly generations: Generation[] = [];

  constructor(private readonly mostBytes: number = Infinity) {}

  get bytes(): number {
    return this.generations.reduce((total, { bytes }) => total + bytes, BYTES_PER_KEY);
  }

  /** What is in `echoOf` came from the model, so this text is no source for it. */
  *add(text: string, source: Source, echoOf: string = ''): SlicedWork {
    let echoed: Set<string> | undefined;
    let generation: Generation | undefined;
    for (const spelling of spellingsIn(text)) {
      yield;
      echoed ??= yield* keysIn(echoOf);
      if (spelling.keys.some((key) => echoed?.has(key))) continue;
      generation ??= this.makeRoomFor(text);
      const mention = { source, text: spelling.text };
      const keysBefore = generation.mentions.size;
      for (const key of spelling.keys) generation.mentions.set(key, mention);
      generation.bytes += (generation.mentions.size - keysBefore) * BYTES_PER_KEY;
    }
    yield;
  }

  find(key: string): Mention | undefined {
    return this.generations.find(({ mentions }) => mentions.has(key))?.mentions.get(key);
  }

  private makeRoomFor(text: string): Generation {
    let [newest] = this.generations;
    if (!newest || newest.bytes >= GENERATION_BYTES) {
      while (this.generations.length && this.bytes + GENERATION_BYTES > this.mostBytes) this.generations.pop();
      newest = { mentions: new Map(), bytes: 0 };
      this.generations.unshift(newest);
    }
    newest.bytes += text.length;
    return newest;
  }
}

function* keysIn(text: string): SlicedWork<Set<string>> {
  const keys = new Set<string>();
  for (const spelling of spellingsIn(text)) {
    for (const key of spelling.keys) keys.add(key);
    yield;
  }
  return keys;
}

/** Every way to read the text's values. */
function* spellingsIn(raw: string): Generator<Spelling> {
  const text = LOOKS_LIKE_JSON.test(raw) ? raw.replace(STRING_OR_COMMA, unescape) : raw;
  yield* spelledFigures(text);
  yield* identifiersInPieces(text);
  yield* withPartsAndWholes(findValues(text));
}

function* withPartsAndWholes(values: Iterable<Value>): Generator<Spelling> {
  let lastWholes: Spelling[] | undefined;
  for (const value of values) {
    if (value.parts) yield* withPartsAndWholes(value.parts);
    // The pieces of one identifier share their wholes.
    if (value.wholes && value.wholes !== lastWholes) yield* value.wholes;
    lastWholes = value.wholes;
    yield value;
  }
}

// Not JSON.parse: a result may be cut short, and its long numbers must keep every digit.
function unescape(piece: string): string {
  if (piece === ',') return ', ';
  return piece.replace(/\\(?:u([\da-f]{4})|([bfnrt])|(.))/gi, (_, code?: string, blank?: string, other?: string) =>
    code ? String.fromCharCode(parseInt(code, 16)) : blank ? '\n' : (other as string),
  );
}
