import { until } from './until.js';

/** Holds a model reply or a tool at a known point, until the test lets it go on. */
export class Gate {
  open!: () => void;
  private arrivals = 0;
  private readonly opened = new Promise<void>((resolve) => (this.open = resolve));

  /** For the side that is held. */
  pass(): Promise<void> {
    this.arrivals += 1;
    return this.opened;
  }

  /** For the test: resolves once `count` callers have come to the gate. */
  async reached(count = 1): Promise<void> {
    await until(`${count} to reach the gate`, () => this.arrivals >= count);
  }
}
