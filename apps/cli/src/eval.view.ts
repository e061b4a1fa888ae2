import type { Report, Totals } from '#evals';

const BAR_WIDTH = 30;
const LOGGED_LINES = 4;

/** Draws on stderr: in place on a terminal, and as a few lines elsewhere. Call the result for each item done. */
export function progressBar(total: number): () => void {
  const { stderr } = process;
  let done = 0;
  const share = (count: number, parts: number): number => Math.floor((count * parts) / total);
  const draw = (): void => {
    const line = `Judging [${'#'.repeat(share(done, BAR_WIDTH)).padEnd(BAR_WIDTH, '.')}] ${done}/${total}`;
    if (stderr.isTTY) stderr.write(`\r${line}${done === total ? '\n' : ''}`);
    else if (share(done, LOGGED_LINES) > share(done - 1, LOGGED_LINES)) stderr.write(`${line}\n`);
  };
  draw();
  return () => {
    done += 1;
    draw();
  };
}

export function summaryOf({ metrics, totals, model, threshold, results }: Report): string {
  const rows = [
    ['Metric', 'Mean', 'Passed', 'Failed', 'Errors'],
    ...Object.entries(metrics).map(([name, own]) => rowOf(name, own)),
    rowOf('All', totals),
  ];
  const nameWidth = Math.max(...rows.map(([name = '']) => name.length));
  const table = rows.map((row) => row.map((cell, at) => (at ? cell.padStart(8) : cell.padEnd(nameWidth))).join(''));
  const error = results.find(({ outcome }) => outcome === 'error');
  return [
    `\nRuns: ${totals.runs}. Judge: ${model}. A score of ${threshold} or more passes.\n`,
    ...table,
    // A model's words must not drive the terminal.
    ...(error ? [`\nThe first error: ${error.reason.replace(/\p{Cc}+/gu, ' ')}`] : []),
  ].join('\n');
}

function rowOf(name: string, { mean_score, passed, failed, errors }: Totals): string[] {
  return [name, mean_score?.toFixed(2) ?? '-', ...[passed, failed, errors].map(String)];
}
