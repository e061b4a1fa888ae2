import type { Source } from '#runs';

/** Two spellings stand for one value if they share one of their `keys`. */
export interface Spelling {
  text: string;
  keys: string[];
  /** Of vaguer values, which this is a source for: "15 March" by "2027-03-15". */
  implies?: string[];
  /** Of values that are a source for this, and not the other way round. */
  accepts?: string[];
}

export interface Placed extends Spelling {
  /** Where it starts in the text. */
  at: number;
}

export interface Value extends Placed {
  /** An `address` is a URL, or an email or IPv6 address. A `series` is figures with only punctuation between them. */
  form: 'address' | 'date' | 'time' | 'figure' | 'identifier' | 'series';
  /** Its first key leaves out a scale such as "million": that can be a source, but can't stand in for this. */
  isScaled?: boolean;
  /** All the words that give it, where `text` is only one day of "15 to 19 March". */
  phrase?: string;
  /** Values inside this one. */
  parts?: Value[];
  /** What else it may mean: "1.500" is also 1500, and the 15 of "3/15" is a day. */
  otherwise?: Value[];
  /** Longer identifiers that this may be a piece of, such as "HAT 136" or "(555) 010-4477". */
  wholes?: Placed[];
}

export interface Mention {
  source: Source;
  /** How the source spells the value. */
  text: string;
}

export type Find = (key: string) => Mention | undefined;
