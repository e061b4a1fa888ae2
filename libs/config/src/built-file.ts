import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** A thread or a process runs only built code, even when the rest is loaded from its source by a test. */
export function builtFile(path: string): string {
  return join(dirname(createRequire(import.meta.url).resolve('agentcore/package.json')), 'dist', path);
}
