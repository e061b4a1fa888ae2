import type { Step, Turn } from '#runs';
import { SourceIndex } from './source-index.js';

/** The results that somebody other than this server wrote. A denial holds a person's reason. */
const WRITTEN_OUTSIDE = [null, 'failed', 'denied'];

/** What a session's user and tools have said, read in order and each text once. */
export class SessionSources {
  readonly index = new SourceIndex();
  private readonly openCalls = new Map<string, string>();
  private stepsRead = 0;

  /** `turn` is the latest one that has been begun on. */
  constructor(public turn: number) {}

  /** Reads on in a turn, up to but not including the step at `end`. */
  read({ id: run_id, turn, user_message }: Omit<Turn, 'steps'>, steps: readonly Step[], end: number): void {
    if (turn > this.turn) {
      [this.turn, this.stepsRead] = [turn, 0];
      this.index.add(user_message, { kind: 'user', run_id });
    }
    for (; this.stepsRead < end; this.stepsRead++) {
      const { step_type, payload, seq } = steps[this.stepsRead] as Step;
      if (step_type === 'tool_call') this.openCalls.set(payload.call_id, JSON.stringify(payload.arguments));
      if (step_type !== 'tool_result') continue;
      if (WRITTEN_OUTSIDE.includes(payload.error))
        this.index.add(payload.result, { kind: 'tool_result', run_id, seq }, this.openCalls.get(payload.call_id));
      this.openCalls.delete(payload.call_id);
    }
  }
}
