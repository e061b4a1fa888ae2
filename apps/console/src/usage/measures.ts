import type { Usage } from '../api/types.js';
import type { Tone } from '../runs/status.js';
import { formatAmount, formatCost } from '../ui/format.js';

export interface Measure {
  label: string;
  tone: Tone;
  /** Null if it is not known. */
  of: (row: Usage) => number | null;
  format: (amount: number | null) => string;
}

const formatWhole = (amount: number | null): string => formatAmount(amount ?? 0);

export const MEASURES = {
  runs: { label: 'Runs', tone: 'accent', of: (row) => row.runs, format: formatWhole },
  failures: { label: 'Failures', tone: 'danger', of: (row) => row.failures, format: formatWhole },
  tokens: { label: 'Tokens', tone: 'accent', of: (row) => row.input_tokens + row.output_tokens, format: formatWhole },
  cost: { label: 'Cost', tone: 'good', of: (row) => row.cost_usd, format: formatCost },
} satisfies Record<string, Measure>;

/** Null if there are rows, and it is known for none of them. */
export function totalOf(rows: Usage[], measure: Measure): number | null {
  const known = rows.flatMap((row) => measure.of(row) ?? []);
  return rows.length && !known.length ? null : known.reduce((sum, amount) => sum + amount, 0);
}

/** The top of a chart's axis: a round number whose half is round too. */
export function axisTopFor(largest: number): number {
  if (largest <= 0) return 2;
  const unit = 10 ** Math.floor(Math.log10(largest));
  const steps = unit === 1 ? [2, 4, 6, 8, 10] : [1, 2, 3, 4, 6, 8, 10];
  return unit * (steps.find((step) => step * unit >= largest) ?? 10);
}
