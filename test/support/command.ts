import { execFile } from 'node:child_process';
import type { Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import type { Sandbox, Settings } from './sandbox.js';

const MAIN = fileURLToPath(new URL('../../dist/apps/cli/src/main.js', import.meta.url));

export interface Outcome {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface CommandOptions {
  settings?: Settings;
  stdin?: string;
  /** Gets the way to press Ctrl-C. */
  onStart?(interrupt: () => void): void;
  /** Gets stdout and stderr as they come. */
  onOutput?(text: string): void;
  /** Gets stdin, still open. */
  onKeyboard?(keyboard: Writable): void;
}

/** Runs the built `agentcore` in a sandbox's folder, to its end. */
export function agentcore(sandbox: Sandbox, args: string[], options: CommandOptions = {}): Promise<Outcome> {
  const env = sandbox.settings(options.settings);
  return new Promise((resolve) => {
    const child = execFile(
      process.execPath,
      [MAIN, ...args],
      { cwd: sandbox.folder, env, timeout: 170_000, killSignal: 'SIGKILL', maxBuffer: 2 ** 24 },
      (_, stdout, stderr) => resolve({ code: child.exitCode, stdout, stderr }),
    );
    const stdin = child.stdin!.on('error', () => undefined);
    if (options.onKeyboard) options.onKeyboard(stdin);
    else stdin.end(options.stdin);
    for (const output of [child.stdout!, child.stderr!]) output.on('data', (text) => options.onOutput?.(text));
    options.onStart?.(() => child.kill('SIGINT'));
  });
}
