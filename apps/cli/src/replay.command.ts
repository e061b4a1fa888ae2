import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type AgentDefinition, type Config, loadProjectConfig } from '#config';
import { Semaphore, StartError } from '#core';
import { SourceTurns } from '#engine';
import { type Case, loadCases, Replayer, ReplayModule, type ReplayResult, saveCases, StoredCases } from '#evals';
import { AttachedContents, FileStore } from '#files';
import { startModules } from '#platform';
import { ReplacedRuns, RunReader, SessionReader } from '#runs';
import { oneLine, printable } from './chat/printable.js';
import { withDatabase } from './with-modules.js';

const CASES_AT_ONCE = 4;
const LINE_LENGTH = 300;

export interface ReplayOptions {
  agent: string;
  since: Date;
  limit: number;
  save?: string;
  from?: string;
  json?: boolean;
}

export async function replay(options: ReplayOptions): Promise<void> {
  const config = await loadProjectConfig();
  // Log lines go to stdout, where the report is.
  config.env.LOG_LEVEL = 'silent';
  const agent = config.agents.get(options.agent);
  if (!agent)
    throw new StartError(
      `The config has no agent "${options.agent}". It has ${[...config.agents.keys()].join(', ') || 'none'}.`,
    );

  const cases = options.from ? loadCases(options.from) : await readCases(config, options);
  // Otherwise a check with nothing to check would pass.
  if (!cases.length) throw new StartError(`There is no run of ${agent.name} to replay. --since looks further back.`);
  if (options.save) {
    saveCases(options.save, cases);
    const saved = options.json
      ? JSON.stringify({ cases: cases.length })
      : `Saved ${cases.length} cases. They hold users' messages.`;
    return console.log(saved);
  }

  const results = await replayAll(config, agent, cases);
  const changed = results.filter((result) => result.changed).length;
  const failed = results.filter(({ error }) => error).length;
  if (options.json) console.log(JSON.stringify({ cases: cases.length, changed, failed, results }, null, 2));
  else
    console.log(
      [
        ...results.flatMap(linesOf),
        `${changed} of ${cases.length} cases changed.${failed ? ` ${failed} could not be replayed.` : ''}`,
      ].join('\n'),
    );
  if (changed || failed) process.exitCode = 1;
}

function readCases(config: Config, options: ReplayOptions): Promise<Case[]> {
  const providers = [AttachedContents, FileStore, ReplacedRuns, RunReader, SessionReader, SourceTurns, StoredCases];
  return withDatabase(config, { providers }, (app) => app.get(StoredCases).recent(options.agent, options));
}

/** The tools are described by the same modules that run them, which need stores. Empty ones serve, and touch nothing real. */
async function replayAll(config: Config, agent: AgentDefinition, cases: Case[]): Promise<ReplayResult[]> {
  const folder = mkdtempSync(join(tmpdir(), 'agentcore-replay-'));
  Object.assign(config.env, { DATABASE_URL: undefined, REDIS_URL: undefined, DATA_DIR: folder });
  try {
    const service = await startModules(config, [ReplayModule]);
    const turns = new Semaphore({ inAll: CASES_AT_ONCE, forOneUser: 1 });
    const replayOne = (past: Case): Promise<ReplayResult> =>
      turns.take(past.run_id, () => service.get(Replayer).replay(agent, past));
    return await Promise.all(cases.map(replayOne)).finally(() => service.stop());
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function linesOf({ run_id, message, changed, differences, before, after, error }: ReplayResult): string[] {
  const isReworded = after !== null && after !== before;
  if (!changed && !error && !isReworded) return [];
  const verdict = error ? 'Failed' : changed ? 'Changed' : 'Reworded';
  const details = [
    error ?? [],
    differences,
    isReworded ? [`Before: ${before ?? '(no reply)'}`, `Now:    ${after}`] : [],
  ].flat();
  return [
    `${verdict} ${printable(run_id)}: ${oneLine(message, LINE_LENGTH)}`,
    ...details.map((line) => `  ${oneLine(line, LINE_LENGTH)}`),
    '',
  ];
}
