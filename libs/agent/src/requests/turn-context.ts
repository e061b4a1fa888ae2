import { shorten } from '#core';
import { recalledIds, type Turn } from '#runs';
import { outputInstructions } from './corrections.js';
import type { RecalledMemory } from '../ports.js';

/** The share of the context budget that one recalled memory may take. */
const MEMORY_SHARE = 1 / 25;
/** A message that comes this soon after the time was told needs no new one. */
export const SAME_MOMENT_MS = 60_000;
const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

export type Occasion = Pick<Turn, 'began_at' | 'output_schema'> & { memoryIds: string[] };

export function occasionOf(turn: Turn): Occasion {
  return { ...turn, memoryIds: recalledIds(turn.steps) };
}

/**
 * What the server says with each message of a conversation, oldest first. It depends only on that turn and those
 * before it, so a message reads the same in every later request.
 */
export class TurnContexts {
  /** The time of the first message. It is for the system message: beside the user's words, a model takes it for one of their values. */
  readonly startingTime?: string;
  /** Each is told once, where it was first recalled. */
  private readonly untold: Map<string, string>;
  private toldTime = -Infinity;

  constructor(
    memories: RecalledMemory[],
    private readonly budget: number,
    firstBeganAt: Turn['began_at'],
  ) {
    [this.startingTime] = this.time(firstBeganAt);
    this.untold = new Map(memories.map(({ id, content }) => [id, content]));
  }

  next({ began_at, memoryIds, output_schema }: Occasion): string[] {
    return [
      ...this.time(began_at),
      ...this.recalled(memoryIds),
      ...(output_schema ? [outputInstructions(output_schema, 'Your final reply to this message')] : []),
    ];
  }

  private time(beganAt: Turn['began_at']): string[] {
    const at = beganAt && new Date(beganAt);
    if (!at || at.getTime() - this.toldTime < SAME_MOMENT_MS) return [];
    this.toldTime = at.getTime();
    return [`The date and time: ${at.toISOString().slice(0, 19)}Z (${WEEKDAYS[at.getUTCDay()]}, UTC).`];
  }

  private recalled(ids: string[]): string[] {
    const contents = ids.flatMap((id) => this.untold.get(id) ?? []);
    for (const id of ids) this.untold.delete(id);
    // One line each, so that none can pass for a line of the server's.
    const lines = contents.map((text) => `- ${shorten(text, this.budget * MEMORY_SHARE).replace(/[\s\u0085]+/g, ' ')}`);
    return lines.length ? ['What you remember about the user, from their own words:', ...lines] : [];
  }
}
