import { createHash } from 'node:crypto';

/** Seeded choices. Each has a label, so it does not depend on the order in which they are made. */
export class Dice {
  constructor(readonly seed: number) {}

  /** A whole number from `min` up to, but not including, `max`. */
  between(label: string, min: number, max: number): number {
    return min + (createHash('sha256').update(`${this.seed} ${label}`).digest().readUInt32BE() % (max - min));
  }

  shuffle<T>(label: string, items: T[]): T[] {
    const rank = (index: number): number => this.between(`${label} ${index}`, 0, 2 ** 31);
    return [...items.keys()].sort((a, b) => rank(a) - rank(b)).map((index) => items[index]!);
  }
}
