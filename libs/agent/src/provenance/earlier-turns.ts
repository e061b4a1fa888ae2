import { LRUCache } from 'lru-cache';
import type { Slices } from '#fairness';
import type { Turn } from '#runs';
import type { Brief } from '../ports.js';
import { resultLengthOf, SessionSources } from './session-sources.js';

const KEPT_BYTES = 128_000_000;
const KEPT_SESSIONS = 1000;
const KEPT_MS = 15 * 60 * 1000;
const MOST_TURNS_PER_READ = 20;
const SMALL_READ_CHARACTERS = 500_000;

interface Indexed {
  sources: SessionSources;
  lastTurn: number;
}

/** The sources in sessions' ended runs. Those never change, so a run reads only the turns since the last one that did. */
export class EarlierTurns {
  private readonly sessions = new LRUCache<string, Indexed>({
    max: KEPT_SESSIONS,
    maxSize: KEPT_BYTES,
    sizeCalculation: ({ sources }) => sources.bytes,
    ttl: KEPT_MS,
  });

  async sourcesFor({ run, session, readTurns }: Brief, slices: Slices): Promise<SessionSources> {
    // Deleting a session's messages deletes its sources.
    const key = `${run.session_id} ${session.cleared_turn} ${session.replacing_turn}`;
    const kept = this.sessions.get(key);
    // Out of the cache while it grows, so that two runs never add to it at once.
    this.sessions.delete(key);
    const indexed =
      kept && kept.lastTurn < run.turn ? kept : { sources: new SessionSources(), lastTurn: session.cleared_turn };
    try {
      for (let count = 1; indexed.lastTurn < run.turn - 1;) {
        const lastTurn = Math.min(indexed.lastTurn + count, run.turn - 1);
        const turns = await readTurns(indexed.lastTurn + 1, lastTurn);
        for (const turn of turns) await slices.run(indexed.sources.readTurn(turn));
        indexed.lastTurn = lastTurn;
        count = charactersIn(turns) < SMALL_READ_CHARACTERS ? Math.min(2 * count, MOST_TURNS_PER_READ) : 1;
      }
      return indexed.sources;
    } finally {
      // Even if the run was stopped: reading a turn's start twice changes nothing.
      this.sessions.set(key, indexed);
    }
  }
}

function charactersIn(turns: Turn[]): number {
  const lengths = turns.flatMap(({ user_message, steps }) => [user_message.length, ...steps.map(resultLengthOf)]);
  return lengths.reduce((total, length) => total + length, 0);
}
