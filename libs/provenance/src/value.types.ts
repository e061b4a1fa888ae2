import type { Source } from '#runs';

export interface Spelling {
  text: string;
  keys: string[];
}

export interface Placed extends Spelling {
  /** Where it starts in the text. */
  at: number;
}

export interface Value extends Placed {
  /** An `address` is a URL or an email address. A `series` is figures with only punctuation between them. */
  form: 'address' | 'date' | 'figure' | 'identifier' | 'series';
  /** Its first key leaves out a scale such as "million": that can be a source, but can't stand in for this. */
  isScaled?: boolean;
  /** Values inside this one. */
  parts?: Value[];
  /** Longer identifiers that this may be a piece of, such as "HAT 136" or "(555) 010-4477". */
  wholes?: Placed[];
}

export interface Mention {
  source: Source;
  /** How the source spells the value. */
  text: string;
}
