import type { AgentCore, RunEvent } from 'agentcore/client';
import type { Step } from '../api/types.js';
import { endingOf } from './status.js';

const PAINT_EVERY_MS = 40;
/** A draft is parsed whole for each paint, so a long one is painted less often. */
const PAINT_MS_PER_CHARACTER = 0.01;

/** The reply that the model is still writing. */
export interface Draft {
  text: string;
  calls: { name: string; json: string }[];
}

export interface FeedState {
  /** Unset until they are loaded. */
  steps?: Step[];
  draft: Draft;
  /** What each running tool last said of its work, by its call's id. */
  progress?: Record<string, string>;
  isReconnecting?: boolean;
  error?: Error;
}

const NO_DRAFT: Draft = { text: '', calls: [] };
export const UNLOADED: FeedState = { draft: NO_DRAFT };

/** One run's steps and draft, kept current for as long as anyone is subscribed. */
export class RunFeed {
  private state = UNLOADED;
  private shown = UNLOADED;
  private lastEventId?: string;
  private isDone = false;
  private following?: AbortController;
  private paint?: number;
  private readonly listeners = new Set<() => void>();

  constructor(
    private readonly client: AgentCore,
    private readonly runId: string,
  ) {}

  readonly snapshot = (): FeedState => this.shown;

  readonly subscribe = (listener: () => void): (() => void) => {
    if (this.listeners.add(listener).size === 1) void this.follow((this.following = new AbortController()).signal);
    return () => {
      this.listeners.delete(listener);
      if (!this.listeners.size) this.following?.abort();
    };
  };

  private async follow(signal: AbortSignal): Promise<void> {
    const { runs } = this.client.withSignal(signal);
    try {
      if (!this.state.steps) await this.load(signal);
      if (this.isDone) return;
      const frames = runs.stream(this.runId, {
        after: this.lastEventId,
        onOpen: () => this.update({ steps: this.state.steps ?? [], isReconnecting: false }),
        onRetry: () => this.update({ isReconnecting: true }),
      });
      for await (const frame of frames) this.take(frame);
    } catch (error) {
      if (!signal.aborted) this.update({ error: error as Error, isReconnecting: false });
    }
  }

  /** The stored steps in one piece, so that an old run appears at once and needs no stream. */
  private async load(signal: AbortSignal): Promise<void> {
    // After a failure the stream gives them from the start, or the refusal.
    const page = await this.client
      .withSignal(signal)
      .runs.steps(this.runId)
      .catch(() => undefined);
    if (!page || signal.aborted) return;
    const steps = page.items;
    this.lastEventId = `${steps.length}-0`;
    this.isDone = endingOf(steps) !== undefined;
    this.update({ steps, isReconnecting: false });
  }

  private take({ event, id, data }: RunEvent): void {
    const { steps = [], draft } = this.state;
    this.lastEventId = id;
    if (event === 'done') {
      this.isDone = true;
    } else if (event === 'content_delta') {
      this.update({ draft: { ...draft, text: draft.text + data.delta } });
    } else if (event === 'tool_progress') {
      this.update({ progress: { ...this.state.progress, [data.call_id]: data.text } });
    } else if (event === 'tool_call_delta') {
      const { index, name, delta } = data;
      const calls = [...draft.calls];
      calls[index] = { name, json: (calls[index]?.json ?? '') + delta };
      this.update({ draft: { ...draft, calls } });
    } else {
      // A step in mid-reply either has the reply's whole text, or voids it. Only a cancel leaves it unsaid.
      const text = event === 'run_cancelled' ? draft.text : '';
      this.update({ steps: [...steps, data], draft: { text, calls: [] } });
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
