import type { SlicedWork, Slices } from '#core';
import type { Step } from '#runs';
import { SourceIndex } from './source-index.js';
import type { SourceText, SourceTurn, TracedRun } from './source-text.js';
import { mayBeSource, openingTexts, resultLengthOf, resultText } from './turn-texts.js';

const MOST_MESSAGE_BYTES = 16_000_000;
const MOST_RESULT_BYTES = 48_000_000;
/** Of the results that one read finds in a run, only the latest are indexed. */
const MOST_CHARACTERS_PER_READ = 12_000_000;
const MOST_TURNS_PER_READ = 20;
const SMALL_READ_CHARACTERS = 500_000;

/** What a session's user and tools have said. It grows through runs and parks, and reads each text once. */
export class SessionSources {
  /** Apart from the rest, so that no result pushes a message out. */
  readonly messages = new SourceIndex(MOST_MESSAGE_BYTES);
  readonly results = new SourceIndex(MOST_RESULT_BYTES);
  /** The last step of `turn` that was read: 0 after its message, and undefined before that. */
  private seq?: number;

  /** Every turn before `turn` has been read whole. */
  constructor(private turn: number) {}

  get bytes(): number {
    return this.messages.bytes + this.results.bytes;
  }

  /** Whether it knows of something that came after this step. */
  isBeyond(turn: number, seq: number): boolean {
    return this.turn > turn || (this.turn === turn && (this.seq ?? 0) > seq);
  }

  async readEarlierTurns({ own, readTurns }: TracedRun, slices: Slices): Promise<void> {
    let count = 1;
    while (this.turn < own.turn) {
      const last = Math.min(this.turn + count, own.turn) - 1;
      const turns = await readTurns(this.turn, last);
      for (const turn of turns) await slices.run(this.read(turn, Infinity));
      this.moveTo(last + 1);
      count = charactersIn(turns) < SMALL_READ_CHARACTERS ? Math.min(2 * count, MOST_TURNS_PER_READ) : 1;
    }
  }

  /** Reads on in a turn, up to its step `lastSeq`. It may be stopped anywhere: reading a text twice changes nothing. */
  *read(turn: SourceTurn, lastSeq: number): SlicedWork {
    this.moveTo(turn.turn);
    if (this.seq === undefined) {
      for (const text of openingTexts(turn)) yield* this.add(text, turn);
      this.seq = 0;
    }
    const { steps } = turn;
    const readSeq = this.seq;
    const start = steps.findLastIndex(({ seq }) => seq <= readSeq) + 1;
    const end = steps.findLastIndex(({ seq }) => seq <= lastSeq) + 1;
    let unread = resultLengthIn(steps.slice(start, end));
    for (let position = start; position < end; position++) {
      const step = steps[position] as Step;
      unread -= resultLengthOf(step);
      const text = unread < MOST_CHARACTERS_PER_READ && resultText(turn, position);
      if (text) yield* this.add(text, turn);
      this.seq = step.seq;
    }
  }

  /** Spares the next run a query for this ended turn, if no result in it is left to read. */
  noteEnd({ turn, steps }: SourceTurn): void {
    const readSeq = this.seq;
    if (turn !== this.turn || readSeq === undefined) return;
    if (!steps.some((step) => step.seq > readSeq && mayBeSource(step))) this.moveTo(turn + 1);
  }

  private add(text: SourceText, { began_at }: SourceTurn): SlicedWork {
    const saidAt = began_at ? new Date(began_at) : undefined;
    return (['user', 'staff'].includes(text.source.kind) ? this.messages : this.results).add({ ...text, saidAt });
  }

  private moveTo(turn: number): void {
    if (turn === this.turn) return;
    this.turn = turn;
    this.seq = undefined;
  }
}

function resultLengthIn(steps: readonly Step[]): number {
  return steps.reduce((total, step) => total + resultLengthOf(step), 0);
}

function charactersIn(turns: SourceTurn[]): number {
  return turns.reduce((total, { user_message, steps }) => total + user_message.length + resultLengthIn(steps), 0);
}
