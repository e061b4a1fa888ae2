import type { Piece } from '#llm';
import type { Step } from '../step.types.js';
import type { Delta, Position } from './frame.js';
import type { LiveFeed } from './live-feed.js';

/** Merges one run's pieces into deltas, and gives each frame that it sends its position. */
export class Announcer {
  private position: Position;
  private merged: Delta[] = [];

  constructor(
    private readonly runId: string,
    stepCount: number,
    private readonly feed: LiveFeed,
  ) {
    this.position = { seq: stepCount, n: 0 };
  }

  get deltasSinceStep(): number {
    return this.position.n;
  }

  add(iteration: number, piece: Piece): void {
    const last = this.merged.at(-1);
    if (piece.kind === 'content') {
      if (last?.event === 'content_delta') last.data.delta += piece.delta;
      else this.merged.push({ event: 'content_delta', data: { iteration, delta: piece.delta } });
    } else if (last?.event === 'tool_call_delta' && last.data.index === piece.index) {
      last.data.name = piece.name;
      last.data.delta += piece.delta;
    } else {
      this.merged.push({
        event: 'tool_call_delta',
        data: { iteration, index: piece.index, name: piece.name, delta: piece.delta },
      });
    }
  }

  addProgress(call_id: string, text: string): void {
    this.merged.push({ event: 'tool_progress', data: { call_id, text } });
  }

  take(): Delta[] {
    return this.merged.splice(0);
  }

  sendDeltas(deltas: Delta[]): void {
    const after = this.position;
    this.position = { seq: after.seq, n: after.n + deltas.length };
    const frames = deltas.map((delta, index) => ({ seq: after.seq, n: after.n + index + 1, ...delta }));
    this.feed.announceDeltas(this.runId, frames, after);
  }

  sendSteps(steps: Step[]): void {
    this.feed.announceSteps(this.runId, steps, this.position);
    this.position = { seq: this.position.seq + steps.length, n: 0 };
  }
}
