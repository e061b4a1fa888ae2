import type { SlicedWork } from '#fairness';
import type { Step, Turn } from '#runs';
import { SourceIndex } from './source-index.js';

/** The results that somebody other than this server wrote. A denial holds a person's reason. */
const WRITTEN_OUTSIDE = [null, 'failed', 'denied'];

const MOST_MESSAGE_BYTES = 16_000_000;
const MOST_RESULT_BYTES = 48_000_000;
/** Of the results that one read finds in a run, only the latest are indexed. */
const MOST_CHARACTERS_PER_READ = 12_000_000;

/** What a session's user and tools have said, read in order. Apart, so that no result pushes a message out. */
export class SessionSources {
  readonly messages = new SourceIndex(MOST_MESSAGE_BYTES);
  readonly results = new SourceIndex(MOST_RESULT_BYTES);

  get bytes(): number {
    return this.messages.bytes + this.results.bytes;
  }

  *readTurn({ id, user_message, steps }: Turn): SlicedWork {
    yield* this.messages.add(user_message, { kind: 'user', run_id: id });
    yield* this.readResults(id, steps);
  }

  /** `steps` hold the call of each result among them. */
  *readResults(run_id: string, steps: readonly Step[]): SlicedWork {
    let unread = steps.reduce((total, step) => total + resultLengthOf(step), 0);
    const calls = new Map<string, unknown>();
    for (const step of steps) {
      const { step_type, payload, seq } = step;
      if (step_type === 'tool_call') calls.set(payload.call_id, payload.arguments);
      if (step_type !== 'tool_result') continue;
      unread -= resultLengthOf(step);
      if (unread >= MOST_CHARACTERS_PER_READ || !WRITTEN_OUTSIDE.includes(payload.error)) continue;
      const echoOf = JSON.stringify(calls.get(payload.call_id));
      yield* this.results.add(payload.result, { kind: 'tool_result', run_id, seq }, echoOf);
    }
  }
}

export function resultLengthOf({ step_type, payload }: Step): number {
  return step_type === 'tool_result' ? payload.result.length : 0;
}
