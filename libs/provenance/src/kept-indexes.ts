import { LRUCache } from 'lru-cache';
import type { SlicedWork } from '#core';
import { SessionSources } from './session-sources.js';
import { SourceIndex } from './source-index.js';
import type { TracedRun } from './source-text.js';

const KEPT_MS = 15 * 60 * 1000;
const KEPT_SESSIONS = 1000;
const KEPT_SESSION_BYTES = 128_000_000;
const KEPT_FIXED_BYTES = 16_000_000;

/** The indexes that a worker keeps between runs. Any of them can be made again from the database. */
export class KeptIndexes {
  private readonly sessions = new LRUCache<string, SessionSources>({
    max: KEPT_SESSIONS,
    maxSize: KEPT_SESSION_BYTES,
    sizeCalculation: ({ bytes }) => bytes,
    ttl: KEPT_MS,
  });
  private readonly fixed = new LRUCache<string, SourceIndex>({
    maxSize: KEPT_FIXED_BYTES,
    sizeCalculation: ({ bytes }, key) => bytes + key.length,
    ttl: KEPT_MS,
  });

  /** Takes a session's index out until `putBack`, so that two runs never add to it at once. */
  take({ historyKey, firstTurn, own }: TracedRun, lastSeq: number): SessionSources {
    const kept = this.sessions.get(historyKey);
    if (!kept || kept.isBeyond(own.turn, lastSeq)) return new SessionSources(firstTurn);
    this.sessions.delete(historyKey);
    return kept;
  }

  putBack({ historyKey }: TracedRun, sources: SessionSources): void {
    if (!this.sessions.has(historyKey)) this.sessions.set(historyKey, sources);
  }

  /** The index of a text that many runs share: a prompt, or a tool's schema. */
  *ofFixedText(text: string, kind: 'system' | 'schema'): SlicedWork<SourceIndex> {
    const key = `${kind} ${text}`;
    const kept = this.fixed.get(key);
    if (kept) return kept;
    const index = new SourceIndex();
    yield* index.add({ text, source: { kind } });
    this.fixed.set(key, index);
    return index;
  }
}
