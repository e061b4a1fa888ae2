export type Matrix = readonly [number, number, number, number, number, number];

/** On a page that is turned so that its text is upright. `y` grows downwards. */
export interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

export const IDENTITY: Matrix = [1, 0, 0, 1, 0, 0];

/** `inner`, and then `outer`. */
export function combined([a, b, c, d, e, f]: Matrix, inner: Matrix): Matrix {
  const [g, h, i, j, k, l] = inner;
  return [a * g + c * h, b * g + d * h, a * i + c * j, b * i + d * j, a * k + c * l + e, b * k + d * l + f];
}

/** From a page's own coordinates to those of a `Box`, where its text runs at this angle. */
export function uprightAt(degrees: number): Matrix {
  const radians = (degrees * Math.PI) / 180;
  return [Math.cos(radians), Math.sin(radians), Math.sin(radians), -Math.cos(radians), 0, 0];
}

export function boxOf([x1 = 0, y1 = 0, x2 = 0, y2 = 0]: Iterable<number>, matrix: Matrix): Box {
  const [, , , , fromX, fromY] = combined(matrix, [1, 0, 0, 1, x1, y1]);
  const [, , , , toX, toY] = combined(matrix, [1, 0, 0, 1, x2, y2]);
  return {
    left: Math.min(fromX, toX),
    right: Math.max(fromX, toX),
    top: Math.min(fromY, toY),
    bottom: Math.max(fromY, toY),
  };
}

export type Span = Pick<Box, 'left' | 'right'>;

/** Below 0 if they overlap. */
export function gapBetween(a: Span, b: Span): number {
  return Math.max(a.left, b.left) - Math.min(a.right, b.right);
}

export function around(a: Span, b: Span): Span {
  return { left: Math.min(a.left, b.left), right: Math.max(a.right, b.right) };
}

/** The value that most of the weight has. */
export function commonest(weighted: (readonly [value: number, weight: number])[]): number {
  const totals = new Map<number, number>();
  for (const [value, weight] of weighted) totals.set(value, (totals.get(value) ?? 0) + weight);
  return [...totals].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 0;
}
