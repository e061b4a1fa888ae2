// One generation of `agentcore dev`: the same server as `start`, which also says what it was made from.
import { Session } from 'node:inspector';
import { createRequire } from 'node:module';
import { isAbsolute, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CONFIG_PATHS, FILES_READ, loadProjectConfig } from '#config';
import { exitOnError } from '#core';
import { joinDatabase } from '#database';
import { runService } from '#platform';
import { printBanner } from '../banner.js';

export interface DevMessage {
  files: string[];
  isReady: boolean;
}

const OWN_BUILD = fileURLToPath(new URL('../../../../', import.meta.url));
const scripts = new Set<string>();

/** The inspector hears of every script, whether Node imports it or the TypeScript loader runs it. */
async function notingScripts<T>(work: () => Promise<T>): Promise<T> {
  const session = new Session();
  session.connect();
  session.on('Debugger.scriptParsed', ({ params: { url } }) =>
    scripts.add(url.startsWith('file:') ? fileURLToPath(url) : url),
  );
  session.post('Debugger.enable');
  return work().finally(() => session.disconnect());
}

function report(isReady: boolean): Promise<unknown> {
  // JSON modules are no scripts.
  const loaded = [...scripts, ...Object.keys(createRequire(import.meta.url).cache)];
  const imported = loaded.filter(
    (path) => isAbsolute(path) && !path.includes('node_modules') && !path.startsWith(OWN_BUILD),
  );
  const files = [...CONFIG_PATHS.map((path) => resolve(path)), ...FILES_READ, ...imported];
  return new Promise((sent) => process.send?.({ files, isReady } satisfies DevMessage, sent));
}

try {
  const config = await notingScripts(loadProjectConfig);
  await report(false);
  // Only now, so that a mistake is reported without waiting for the server to load.
  const { startAll } = await import('../start-all.js');
  const { url } = await runService(startAll(config, { database: joinDatabase }));
  if (process.argv[2] === 'first') printBanner(config, url);
  await report(true);
} catch (error) {
  await report(false);
  exitOnError(error);
}
