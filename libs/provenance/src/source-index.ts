import type { SlicedWork } from '#core';
import { spelledFigures } from './figures.js';
import { withoutJoin } from './identifiers.js';
import { identifiersInPieces } from './in-pieces.js';
import { shortKeysOf } from './short-forms.js';
import { withoutEscapes } from './source-escapes.js';
import type { SourceText } from './source-text.js';
import { findValues } from './values.js';
import type { Mention, Spelling, Value } from './value.types.js';

interface Generation {
  mentions: Map<string, Mention>;
  texts: SourceText[];
  /** About how much memory it holds. */
  bytes: number;
}

const BYTES_PER_KEY = 150;
const GENERATION_BYTES = 4_000_000;

/** Texts, and where each of their values was last mentioned. Beyond `mostBytes` it forgets the oldest, a generation at a time. */
export class SourceIndex {
  /** Newest first. */
  private readonly generations: Generation[] = [];

  constructor(private readonly mostBytes: number = Infinity) {}

  get bytes(): number {
    return this.generations.reduce((total, { bytes }) => total + bytes, BYTES_PER_KEY);
  }

  *add(added: SourceText): SlicedWork {
    const { text, source, echoOf = '' } = added;
    const generation = this.makeRoom();
    generation.texts.push(added);
    generation.bytes += text.length + echoOf.length + BYTES_PER_KEY;
    let echoed: Set<string> | undefined;
    const isEchoed = (key: string): boolean => echoed?.has(key) === true;
    for (const spelling of added.isOnlyForFigures ? figuresIn(text) : spellingsIn(text)) {
      yield;
      echoed ??= yield* keysIn(echoOf);
      if (spelling.keys.some(isEchoed) || spelling.accepts?.some(isEchoed)) continue;
      const mention = { source, text: spelling.phrase ?? spelling.text };
      const keysBefore = generation.mentions.size;
      for (const key of spelling.keys) generation.mentions.set(key, mention);
      for (const key of vaguerKeysOf(spelling)) if (!isEchoed(key)) generation.mentions.set(key, mention);
      generation.bytes += (generation.mentions.size - keysBefore) * BYTES_PER_KEY;
    }
    yield;
  }

  find(key: string): Mention | undefined {
    return this.generations.find(({ mentions }) => mentions.has(key))?.mentions.get(key);
  }

  /** Newest first. */
  texts(): SourceText[] {
    return this.generations.flatMap(({ texts }) => texts.toReversed());
  }

  private makeRoom(): Generation {
    let [newest] = this.generations;
    if (!newest || newest.bytes >= GENERATION_BYTES) {
      while (this.generations.length && this.bytes + GENERATION_BYTES > this.mostBytes) this.generations.pop();
      newest = { mentions: new Map(), texts: [], bytes: 0 };
      this.generations.unshift(newest);
    }
    return newest;
  }
}

type Reading = Spelling & Partial<Pick<Value, 'form' | 'phrase'>>;

function vaguerKeysOf(spelling: Reading): string[] {
  if (spelling.form === 'date' || spelling.form === 'time') return spelling.implies ?? [];
  return spelling.implies ? [...spelling.implies, ...shortKeysOf(spelling)] : shortKeysOf(spelling);
}

function* keysIn(text: string): SlicedWork<Set<string>> {
  const keys = new Set<string>();
  for (const spelling of spellingsIn(text)) {
    for (const key of [...spelling.keys, ...vaguerKeysOf(spelling)]) keys.add(key).add(withoutJoin(key));
    yield;
  }
  return keys;
}

function* figuresIn(text: string): Generator<Reading> {
  for (const value of findValues(withoutEscapes(text))) {
    if (value.form === 'figure') yield value;
    if (value.form === 'series') yield* value.parts ?? [];
  }
}

/** Every way to read the text's values. */
function* spellingsIn(raw: string): Generator<Reading> {
  const text = withoutEscapes(raw);
  yield* spelledFigures(text);
  yield* identifiersInPieces(text);
  yield* withPartsAndWholes(findValues(text));
}

function* withPartsAndWholes(values: Iterable<Value>): Generator<Reading> {
  let lastWholes: Spelling[] | undefined;
  for (const value of values) {
    if (value.parts) yield* withPartsAndWholes(value.parts);
    if (value.otherwise) yield* value.otherwise;
    // The pieces of one identifier share their wholes.
    if (value.wholes && value.wholes !== lastWholes) yield* value.wholes;
    lastWholes = value.wholes;
    yield value;
  }
}
