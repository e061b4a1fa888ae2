import { Injectable } from '@nestjs/common';
import { estimateTokens } from '#core';
import { Cache } from '#platform';
import { isInnerResult, SessionReader, type Turn } from '#runs';

const KEEP_SECONDS = 60 * 60;
const TURNS_PER_READ = 20;
// So that a session of one-word turns also has a bounded window.
const MIN_TURN_TOKENS = 50;
// A window that slid by one turn each run would need a new summary each time, and defeat the prompt cache.
const TRIM_TO = 0.5;
// Writing a long window costs more than reading its last few turns from PostgreSQL.
const UNCACHED_SHARE = 0.05;

const keyOf = (sessionId: string): string => `turns:${sessionId}`;

/** A session as a run sees it. A cached copy from before a replacement is of no use. */
interface SessionVersion {
  session_id: string;
  replacing_turn: number;
}

/** Raise it when `Turn` gains a field, so that what an older version cached is not used. */
const CACHE_FORMAT = 3;

interface Cached {
  format: number;
  replacing_turn: number;
  turns: Turn[];
}

export interface TurnWindow {
  /** Oldest first. */
  turns: Turn[];
  /** How many of them the cache lacked. */
  uncached: number;
}

/**
 * The short-term memory. The cache holds only ended turns, which never change, and the caller names the turns
 * that it wants, so an old copy can be incomplete but never wrong.
 */
@Injectable()
export class RecentTurns {
  constructor(
    private readonly cache: Cache,
    private readonly runs: SessionReader,
  ) {}

  /** The latest of the turns from `first` to `last`: as many as it takes to fill the context. */
  async load(
    { session_id: sessionId, replacing_turn }: SessionVersion,
    first: number,
    last: number,
    contextTokens: number,
  ): Promise<TurnWindow> {
    if (last < first) return { turns: [], uncached: 0 };
    const mostTurns = contextTokens / MIN_TURN_TOKENS;
    const kept = await this.cache.get<Cached>(keyOf(sessionId));
    const cached = kept?.format === CACHE_FORMAT && kept.replacing_turn === replacing_turn ? kept.turns : [];
    const turns: Turn[] = [];
    let tokens = 0;
    for await (const turn of this.newestFirst(sessionId, first, last, cached)) {
      turns.push(turn);
      tokens += tokensOf(turn);
      if (tokens >= contextTokens || turns.length > mostTurns) break;
    }
    if (turns.length > mostTurns) turns.length = Math.ceil(mostTurns * TRIM_TO);
    const fromCache = new Set(cached);
    return { turns: turns.reverse(), uncached: turns.filter((turn) => !fromCache.has(turn)).length };
  }

  /** Keeps what a run loaded, and the run itself now that it has ended. */
  async save(
    { session_id: sessionId, replacing_turn }: SessionVersion,
    { turns, uncached }: TurnWindow,
    ended: Turn,
  ): Promise<void> {
    if (uncached + 1 < turns.length * UNCACHED_SHARE) return;
    const steps = ended.steps.filter((step) => step.step_type !== 'tool_call' && !isInnerResult(step));
    await this.cache.set(
      keyOf(sessionId),
      {
        format: CACHE_FORMAT,
        replacing_turn,
        turns: [...turns, { ...ended, steps }],
      } satisfies Cached,
      KEEP_SECONDS,
    );
  }

  forget(sessionId: string): Promise<void> {
    return this.cache.delete(keyOf(sessionId));
  }

  /** `cached` is an unbroken stretch of the session, so only what lies after and before it is read. */
  private async *newestFirst(sessionId: string, first: number, last: number, cached: Turn[]): AsyncGenerator<Turn> {
    const usable = cached.filter(({ turn }) => turn >= first && turn <= last);
    yield* this.readBackwards(sessionId, (usable.at(-1)?.turn ?? first - 1) + 1, last);
    yield* usable.toReversed();
    if (usable[0]) yield* this.readBackwards(sessionId, first, usable[0].turn - 1);
  }

  private async *readBackwards(sessionId: string, first: number, last: number): AsyncGenerator<Turn> {
    for (let end = last; end >= first; end -= TURNS_PER_READ) {
      const turns = await this.runs.turns(sessionId, Math.max(first, end - TURNS_PER_READ + 1), end, 'tool_call');
      yield* turns.reverse();
    }
  }
}

function tokensOf({ user_message, outcome, steps }: Turn): number {
  const texts = steps.flatMap((step) => {
    if (step.step_type === 'tool_result') return step.payload.result;
    if (step.step_type === 'user_message') return step.payload.content;
    return step.step_type === 'llm_call'
      ? [step.payload.withheld ?? step.payload.content, ...(step.detail?.calls ?? []).map((call) => call.arguments)]
      : [];
  });
  return texts.reduce((sum, text) => sum + estimateTokens(text), estimateTokens(outcome?.result ?? user_message));
}
