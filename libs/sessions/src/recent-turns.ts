import { Injectable } from '@nestjs/common';
import { Config } from '#config';
import { Cache } from '#redis';
import { RunReader, type Step, type Turn } from '#runs';
import { estimateTokens } from '#text';

const KEEP_SECONDS = 60 * 60;
const TURNS_PER_READ = 20;
// So that a session of one-word turns also has a bounded window.
const MIN_TURN_TOKENS = 50;

const keyOf = (sessionId: string): string => `window:${sessionId}`;

/**
 * The short-term memory. The cache holds only ended turns, which never change, and the caller names the turns
 * that it wants, so an old copy can be incomplete but never wrong.
 */
@Injectable()
export class RecentTurns {
  constructor(
    private readonly cache: Cache,
    private readonly runs: RunReader,
    private readonly config: Config,
  ) {}

  /** The latest of the turns from `first` to `last`, oldest first: as many as it takes to fill the context. */
  async load(sessionId: string, first: number, last: number): Promise<Turn[]> {
    if (last < first) return [];
    const known = new Map((await this.cache.get<Turn[]>(keyOf(sessionId)))?.map((turn) => [turn.turn, turn]));
    const turns: Turn[] = [];
    for (let number = last, tokens = 0; number >= first && tokens < this.config.env.CONTEXT_TOKENS; number--) {
      if (!known.has(number)) {
        let from = number;
        while (from > Math.max(first, number - TURNS_PER_READ + 1) && !known.has(from - 1)) from -= 1;
        for (const turn of await this.runs.turns(sessionId, from, number, 'tool_call')) known.set(turn.turn, turn);
      }
      const turn = known.get(number);
      if (!turn) break;
      turns.push(turn);
      tokens += Math.max(MIN_TURN_TOKENS, tokensOf(turn));
    }
    return turns.reverse();
  }

  /** Keeps what a run loaded, and the run itself now that it has ended. */
  save(
    sessionId: string,
    earlier: Turn[],
    { id, turn, user_message, is_answer }: Omit<Turn, 'steps'>,
    steps: Step[],
  ): Promise<void> {
    const ended = {
      id,
      turn,
      user_message,
      is_answer,
      steps: steps.filter(({ step_type }) => step_type !== 'tool_call'),
    };
    return this.cache.set(keyOf(sessionId), [...earlier, ended], KEEP_SECONDS);
  }

  forget(sessionId: string): Promise<void> {
    return this.cache.delete(keyOf(sessionId));
  }
}

function tokensOf({ user_message, steps }: Turn): number {
  const texts = steps.flatMap((step) => {
    if (step.step_type === 'tool_result') return step.payload.result;
    return step.step_type === 'llm_call'
      ? [step.payload.content, ...(step.detail?.calls ?? []).map((call) => call.arguments)]
      : [];
  });
  return texts.reduce((sum, text) => sum + estimateTokens(text), estimateTokens(user_message));
}
