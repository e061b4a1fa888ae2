import type { Cause } from './unreadable.js';

/** What the server sends to a reading process, which passes it to its thread. */
export interface Job {
  mediaType: string;
  bytes: Uint8Array;
}

export type Outcome = { text: string } | { cause: Cause; message: string };
