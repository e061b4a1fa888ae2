import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { api, ApiError, request } from '../api/client.js';
import type { Step } from '../api/types.js';
import { endingOf } from './status.js';

const PAINT_EVERY_MS = 40;
/** A draft is parsed whole for each paint, so a long one is painted less often. */
const PAINT_MS_PER_CHARACTER = 0.01;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;
/** The server sends at least a comment every 10 s. */
const SILENCE_MS = 25_000;

/** The reply that the model is still writing. */
export interface Draft {
  text: string;
  calls: { name: string; json: string }[];
}

export interface FeedState {
  /** Unset until they are loaded. */
  steps?: Step[];
  draft: Draft;
  isReconnecting?: boolean;
  error?: Error;
}

const NO_DRAFT: Draft = { text: '', calls: [] };
export const UNLOADED: FeedState = { draft: NO_DRAFT };

/** One run's steps and draft, kept current for as long as anyone is subscribed. */
export class RunFeed {
  private state = UNLOADED;
  private shown = UNLOADED;
  private lastEventId = '';
  private isDone = false;
  private following?: AbortController;
  private paint?: number;
  private readonly listeners = new Set<() => void>();

  constructor(private readonly runId: string) {}

  readonly snapshot = (): FeedState => this.shown;

  readonly subscribe = (listener: () => void): (() => void) => {
    if (this.listeners.add(listener).size === 1) void this.follow((this.following = new AbortController()).signal);
    return () => {
      this.listeners.delete(listener);
      if (!this.listeners.size) this.following?.abort();
    };
  };

  private async follow(signal: AbortSignal): Promise<void> {
    for (let pause = FIRST_RETRY_MS; !signal.aborted; pause = Math.min(pause * 2, LONGEST_RETRY_MS)) {
      try {
        if (!this.state.steps) await this.load(signal);
        if (!this.isDone) await this.stream(signal, () => (pause = FIRST_RETRY_MS));
      } catch (error) {
        if (error instanceof ApiError && !error.isPassing) return this.update({ error, isReconnecting: false });
      }
      if (this.isDone || signal.aborted) return;
      this.update({ isReconnecting: true });
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }

  /** The stored steps in one piece, so that an old run appears at once and needs no stream. */
  private async load(signal: AbortSignal): Promise<void> {
    const steps = await api.get<Step[]>(`/runs/${this.runId}/steps`, signal);
    this.lastEventId = `${steps.length}-0`;
    this.isDone = endingOf(steps) !== undefined;
    this.update({ steps, isReconnecting: false });
  }

  private async stream(signal: AbortSignal, onData: () => void): Promise<void> {
    const silence = new AbortController();
    const watch = (): number => window.setTimeout(() => silence.abort(), SILENCE_MS);
    let watchdog = watch();
    try {
      const response = await request('GET', `/runs/${this.runId}/stream`, {
        headers: { 'Last-Event-ID': this.lastEventId },
        signal: AbortSignal.any([signal, silence.signal]),
      });
      this.update({ isReconnecting: false });
      const parser = createParser({ onEvent: (frame) => this.take(frame) });
      const write = (text: string): void => {
        clearTimeout(watchdog);
        watchdog = watch();
        onData();
        parser.feed(text);
      };
      await response.body?.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write }));
    } finally {
      clearTimeout(watchdog);
    }
  }

  private take({ event, id = '', data }: EventSourceMessage): void {
    const { steps = [], draft } = this.state;
    this.lastEventId = id;
    if (event === 'done') {
      this.isDone = true;
    } else if (event === 'content_delta') {
      const { delta } = JSON.parse(data) as { delta: string };
      this.update({ draft: { ...draft, text: draft.text + delta } });
    } else if (event === 'tool_call_delta') {
      const { index, name, delta } = JSON.parse(data) as { index: number; name: string; delta: string };
      const calls = [...draft.calls];
      calls[index] = { name, json: (calls[index]?.json ?? '') + delta };
      this.update({ draft: { ...draft, calls } });
    } else {
      // A step in mid-reply either has the reply's whole text, or voids it.
      this.update({ steps: [...steps, JSON.parse(data) as Step], draft: NO_DRAFT });
    }
  }

  /** However fast frames arrive, the page is drawn at its own pace. */
  private update(changes: Partial<FeedState>): void {
    this.state = { ...this.state, ...changes };
    this.paint ??= window.setTimeout(
      () => {
        this.paint = undefined;
        this.shown = this.state;
        for (const listener of this.listeners) listener();
      },
      PAINT_EVERY_MS + this.state.draft.text.length * PAINT_MS_PER_CHARACTER,
    );
  }
}
