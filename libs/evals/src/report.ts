import { accessSync, constants, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, StartError } from '#core';
import type { Plan, Result } from './evaluation.js';

const REPORTS = join('evals', 'reports');

export interface Totals {
  passed: number;
  failed: number;
  errors: number;
  /** Over the results that have a score. Null if none has. */
  mean_score: number | null;
}

export interface Report {
  created_at: string;
  source: 'store' | 'langfuse';
  model: string;
  threshold: number;
  totals: Totals & { runs: number };
  metrics: Record<string, Totals>;
  runs: { id: string; message: string; reply: string }[];
  results: Result[];
}

export function reportOf({ samples, metrics, model, threshold, langfuse }: Plan, results: Result[]): Report {
  return {
    created_at: new Date().toISOString(),
    source: langfuse ? 'langfuse' : 'store',
    model,
    threshold,
    totals: { runs: samples.length, ...totalsOf(results) },
    metrics: Object.fromEntries(
      metrics.map(({ name }) => [name, totalsOf(results.filter(({ metric }) => metric === name))]),
    ),
    runs: samples.map(({ id, evidence: { message, reply } }) => ({ id, message, reply })),
    results,
  };
}

export function totalsOf(results: Result[]): Totals {
  const count = (wanted: Result['outcome']): number => results.filter(({ outcome }) => outcome === wanted).length;
  const scores = results.flatMap(({ score }) => score ?? []);
  // Rounded, or three scores of 0.7 would have a mean below 0.7.
  const mean = Number((scores.reduce((sum, score) => sum + score, 0) / scores.length).toFixed(6));
  return {
    passed: count('pass'),
    failed: count('fail'),
    errors: count('error'),
    mean_score: scores.length ? mean : null,
  };
}

/** The reasons to exit with a failure. A gate passes only on a whole evaluation. */
export function shortfallsOf({ totals, metrics, results }: Report, failUnder?: number): string[] {
  const unsent = results.filter(({ upload_error }) => upload_error);
  const shortfalls = unsent.length
    ? [`${unsent.length} scores did not reach Langfuse. ${unsent[0]?.upload_error}`]
    : [];
  if (totals.errors && totals.mean_score === null) return ['The judge gave no score at all.'];
  if (failUnder === undefined) return shortfalls;
  if (totals.errors) shortfalls.push(`--fail-under needs every score, and the judge failed on ${totals.errors}.`);
  for (const [name, { mean_score }] of Object.entries(metrics)) {
    if (mean_score !== null && mean_score < failUnder)
      shortfalls.push(`The mean of ${name} is ${mean_score}, which is under ${failUnder}.`);
  }
  return shortfalls;
}

/** Call it before the judge is paid for a report that can't be saved. */
export function prepareReportFolder(): void {
  try {
    // Reports quote users, so a new folder keeps itself out of git.
    if (mkdirSync(REPORTS, { recursive: true })) writeFileSync(join(REPORTS, '.gitignore'), '*\n');
    accessSync(REPORTS, constants.W_OK);
  } catch (error) {
    throw new StartError(`Can't write in ${REPORTS} (${messageOf(error)}). Run this in a folder of yours.`);
  }
}

/** Gives the file's path. */
export function saveReport(report: Report): string {
  const path = join(REPORTS, `${report.created_at.replaceAll(':', '-')}.json`);
  writeFileSync(path, `${JSON.stringify(report, null, 2)}\n`);
  return path;
}
