import { spawnSync } from 'node:child_process';
import { ensureBuilt, ensureInstalled, ROOT } from './ensure.js';

/** The files whose tests start the built commands or the examples. They run with `--processes`, or when they are named. */
const PROCESS_TESTS = [
  'test/e2e/credentials.spec',
  'test/e2e/doctor.spec',
  'test/e2e/evaluation.spec',
  'test/e2e/logs.spec',
  'test/e2e/replay.spec',
  'test/e2e/start.spec',
  'test/e2e/terminal-chat.spec',
  'test/e2e/user-create.spec',
  'test/examples/',
  'test/mcp/',
  'test/upgrade/',
  'test/recovery/(?!cut-anywhere)',
];

const NODE_FLAGS = [
  '--experimental-vm-modules',
  '--disable-warning=ExperimentalWarning',
  // Each test file loads PGlite anew, and ends before optimising its WebAssembly has paid off.
  '--liftoff-only',
];

ensureInstalled();
// Some tests start the built entry points as real processes.
ensureBuilt();

async function jestArguments(args) {
  // One file at a time: their processes fill the cores already, and their leases are short.
  if (args[0] === '--processes') return [...PROCESS_TESTS, '--maxWorkers=1', ...args.slice(1)];

  // Not imported above, since a fresh clone does not have it yet.
  const { buildArgv } = await import('jest');
  const { _: namedFiles } = await buildArgv(args);
  if (namedFiles.length > 0) return args;
  return [...args, '--testPathIgnorePatterns', ...PROCESS_TESTS];
}

const jest = ['node_modules/jest/bin/jest.js', ...(await jestArguments(process.argv.slice(2)))];
const { status } = spawnSync(process.execPath, [...NODE_FLAGS, ...jest], { cwd: ROOT, stdio: 'inherit' });
process.exitCode = status ?? 1;
