import { Injectable } from '@nestjs/common';
import type { Caller } from '#auth';
import { type Position, START } from '../live/frame.js';
import { RunStreams } from '../live/run-streams.js';
import { RunReader, type RunState } from '../run-reader.js';
import { OutsideResults } from '../waits/outside-results.js';
import type { ReplyEvent, ShownCall } from './reply-event.js';
import { type Reading, replyEvents } from './reply-fold.js';
import { type ShownFrame, type ShownStatus, type ShownStep, viewFor } from './view.js';

/** The one way from a stored run to a client. Each protocol only encodes what it is given here. */
@Injectable()
export class RunViews {
  constructor(
    private readonly reader: RunReader,
    private readonly streams: RunStreams,
    private readonly results: OutsideResults,
  ) {}

  status(caller: Caller, run: RunState): ShownStatus {
    return viewFor(caller).status(run);
  }

  /** The steps after `seq` up to `lastSeq`. They are read as they are asked for. */
  async *steps(
    caller: Caller,
    run: RunState,
    seq: number,
    lastSeq: number,
    signal: AbortSignal,
  ): AsyncGenerator<ShownStep> {
    const view = viewFor(caller);
    for await (const steps of this.reader.stepBatches(run, seq, lastSeq, signal))
      yield* steps.map((step) => view.step(step));
  }

  /** What follows `from`, stored and then live. */
  async *frames(caller: Caller, run: RunState, from: Position, signal: AbortSignal): AsyncGenerator<ShownFrame> {
    const view = viewFor(caller);
    for await (const frame of this.streams.follow(run, from, signal)) {
      if (frame.event === 'heartbeat' || frame.event === 'done') yield frame;
      else if (frame.event === 'content_delta' || frame.event === 'tool_call_delta' || frame.event === 'tool_progress')
        yield { ...view.delta(frame), id: frame.id };
      else yield { event: frame.event, data: view.step(frame.data), id: frame.id };
    }
  }

  /** Live, for a client that has only text. */
  reply(caller: Caller, run: RunState, signal: AbortSignal, joinedAs?: number): AsyncGenerator<ReplyEvent, void, void> {
    return replyEvents(this.frames(caller, run, START, signal), {
      runId: run.id,
      storedCount: run.step_count,
      joinedAs,
    });
  }

  /** Live, for a chat page, which can be asked. `from` says how much of it the page has already. */
  chat(
    caller: Caller,
    run: RunState,
    signal: AbortSignal,
    from: Pick<Reading, 'askedAt' | 'joinedAs'> = {},
  ): AsyncGenerator<ReplyEvent, void, void> {
    const { id: runId, step_count: storedCount } = run;
    // A result that is kept for a worker is a step to come.
    const isLatest = async (seq: number, asks: ShownCall[]): Promise<boolean> =>
      seq >= storedCount &&
      !(await this.results.isKept(runId, ...asks.map(({ id }) => id))) &&
      (await this.reader.stepCounts([runId])).get(runId) === seq;
    return replyEvents(this.frames(caller, run, START, signal), { runId, storedCount, ...from, isLatest });
  }

  /** The same, up to a stored step. If the run does not end or pause there, its last event is `failed`. */
  storedChat(
    caller: Caller,
    run: RunState,
    signal: AbortSignal,
    lastSeq: number,
  ): AsyncGenerator<ReplyEvent, void, void> {
    const steps = this.steps(caller, run, 0, lastSeq, signal);
    async function* frames(): AsyncGenerator<ShownFrame> {
      for await (const step of steps) yield { event: step.step_type, data: step, id: '' };
    }
    const isLatest = (seq: number): Promise<boolean> => Promise.resolve(seq === lastSeq);
    return replyEvents(frames(), { runId: run.id, storedCount: lastSeq, isLatest });
  }
}
