import { Injectable } from '@nestjs/common';

// Beyond the longest tool: time to store its result, or to give up on a store that is down.
const MARGIN_SECONDS = 10;

/** How long this process may take to stop before it exits all the same. */
@Injectable()
export class StopBudget {
  private longest = 0;

  get seconds(): number {
    return this.longest + MARGIN_SECONDS;
  }

  /** Makes room for work that may run this long and must not be cut off. */
  allow(seconds: number): void {
    this.longest = Math.max(this.longest, seconds);
  }
}
