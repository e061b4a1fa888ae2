/** How long the others hold back, to hear whether the first to try again is refused. */
const TRIAL_MS = 500;
/** A timer may fire this much early. */
const SLACK_MS = 5;
/** A longer wait is not shared: each call finds it out for itself, and moves on. */
const LONGEST_MS = 60_000;

/** What one call has learned of a model's rate limit, for the others. When the wait is over, one of them tries first. */
export class SharedPause<Cause> {
  private current?: { cause: Cause; until: number; isOnTrial: boolean };

  begin(cause: Cause, ms: number): void {
    if (ms <= LONGEST_MS) this.current = { cause, until: performance.now() + ms, isOnTrial: false };
  }

  /** How long to wait before asking again, and why. A caller that is given nothing goes ahead. */
  admit(): { cause: Cause; ms: number } | undefined {
    const { current } = this;
    if (!current) return undefined;
    const ms = current.until - performance.now();
    if (ms > SLACK_MS) return { cause: current.cause, ms };
    this.current = current.isOnTrial ? undefined : { ...current, until: performance.now() + TRIAL_MS, isOnTrial: true };
    return undefined;
  }

  /** The model answered something else. Before the trial, that is only a request from before the pause. */
  noteAdmitted(): void {
    if (this.current?.isOnTrial) this.current = undefined;
  }
}
