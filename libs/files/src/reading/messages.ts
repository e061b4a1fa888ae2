// What the server and a reading process say to each other.
import type { Cause } from '../unreadable.js';

export interface Document {
  name: string;
  mediaType: string;
  /** As its sender declared. */
  charset?: string;
  bytes: Uint8Array;
  /** Whether its start will do, if it is too long. */
  mayCut?: boolean;
}

export interface Reading {
  markdown: string;
  /** What the document holds and `markdown` does not, such as "pictures on page 2". */
  leftOut: string[];
}

/** `title` and `url` are those that the document gives itself. */
export interface Page {
  title?: string;
  url?: string;
  passages: string[];
}

export type Job = { read: Document } | { split: string };

export type Outcome = { result: Reading | Page } | { cause: Cause; message: string };
