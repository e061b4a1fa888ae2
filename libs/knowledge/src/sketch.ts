/** The size of the column `sketch`. */
const SKETCH_SIZE = 384;

/**
 * A vector of any size as one of length 1 that the index takes. A longer one is folded with random signs, which keeps
 * cosines to about 0.05. Stored sketches depend on this, so it can never change.
 */
export function sketchOf(vector: number[]): number[] {
  const sketch = new Array<number>(SKETCH_SIZE).fill(0);
  let random = 1;
  for (const [index, value] of vector.entries()) {
    random = (random * 48_271) % 2_147_483_647;
    sketch[index % SKETCH_SIZE]! += random % 2 ? value : -value;
  }
  const length = Math.hypot(...sketch) || 1;
  return sketch.map((value) => Math.fround(value / length));
}
