import type { Position } from './frame.js';
import type { Announcement } from './live-feed.js';

// A reader that falls further behind drops what it was told, and reads the stores when it is ready.
const MAX_INBOX_CHARACTERS = 256_000;

/** One open stream: where it is, and what it has received but not yet sent. */
export class Watch {
  /** Whether the stores may hold frames that the inbox doesn't. */
  isBehind = true;
  /** Whether the run has been deleted. */
  isGone = false;
  /** The step that was last held back for its deltas. None is held back twice. */
  heldBack?: number;
  /** Ticks since a frame was last sent. */
  quietTicks = 0;

  private inbox: string[] = [];
  private inboxSize = 0;
  private resume?: () => void;

  constructor(
    readonly runId: string,
    public position: Position,
  ) {}

  readonly receive = (message: string): void => {
    this.inbox.push(message);
    this.inboxSize += message.length;
    if (this.inboxSize > MAX_INBOX_CHARACTERS) {
      this.inbox = [];
      this.inboxSize = 0;
      this.isBehind = true;
    }
    this.wake();
  };

  readonly wake = (): void => this.resume?.();

  next(): Announcement | undefined {
    const message = this.inbox.shift();
    if (message === undefined) return undefined;
    this.inboxSize -= message.length;
    return JSON.parse(message) as Announcement;
  }

  sleep(): Promise<void> {
    return new Promise((resolve) => (this.resume = resolve));
  }
}
