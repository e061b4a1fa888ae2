import { existsSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isObject, messageOf, StartError } from '#core';
import { CodeDocument } from './code-document.js';
import { DEFAULT_JSON_PATH, readJsonConfig } from './config-file.js';
import type { ConfigDocument } from './json-document.js';
import { readTextFile } from './text-file.js';

const MODULE_PATHS = ['ts', 'mts', 'js', 'mjs'].map((extension) => `agentcore.config.${extension}`);
export const CONFIG_PATHS = [...MODULE_PATHS, DEFAULT_JSON_PATH];

/** A file and a line in a stack or a parser's message. */
const PLACE = /(?:file:\/\/)?(?:[A-Z]:\\|\/)[^()\n]*?\.[cm]?[jt]sx?:(\d+)/g;

/** The config's path, if it is code and not JSON. */
export function findConfigModule(givenPath: string | undefined): string | undefined {
  if (givenPath) return /\.[cm]?[jt]s$/.test(givenPath) ? givenPath : undefined;
  const found = CONFIG_PATHS.filter((path) => existsSync(path));
  if (found.length > 1)
    throw new StartError(`There are both ${found.join(' and ')}. Keep one, or name it in CONFIG_FILE.`);
  return found.find((path) => path !== DEFAULT_JSON_PATH);
}

/** The config file at a path, in code or in JSON. */
export async function readConfig(path: string): Promise<ConfigDocument> {
  if (!existsSync(path)) throw new StartError(`There is no config file ${path}.`);
  return findConfigModule(path) ? importConfig(path) : readJsonConfig(path);
}

/** Runs the config, compiling it and the TypeScript that it imports. No hook is added to the process. */
export async function importConfig(path: string): Promise<CodeDocument> {
  const text = readTextFile(path, 'CONFIG_FILE');
  if (text === undefined) throw new StartError('CONFIG_FILE names a file that does not exist.');
  const { createJiti } = await import('jiti');
  const jiti = createJiti(resolve(path), { tsconfigPaths: true });
  const value = await jiti.import(resolve(path), { default: true }).catch((error: unknown) => {
    throw new StartError(describe(error, path));
  });
  // A module with no default export is given whole.
  if (!isObject(value) || !/\bexport\s+default\b|\bas\s+default\b|\bdefault\s*\}|\bmodule\.exports\b/.test(text)) {
    throw new StartError(`${path} must end with export default defineConfig({…}).`);
  }
  return new CodeDocument(path, value, text);
}

/** Names the first place that is in the project's own files. */
function describe(error: unknown, path: string): string {
  const message = messageOf(error);
  const places = [...`${message}\n${(error as Error | undefined)?.stack}`.matchAll(PLACE)];
  const own = places.find(([place]) => !place.includes('node_modules') && existsSync(fileOf(place)));
  const where = own ? `${relative('', fileOf(own[0]))}, line ${own[1]}` : path;
  return `${where}: ${message.split('\n')[0]?.trim()}`;
}

function fileOf(place: string): string {
  const file = place.replace(/:\d+$/, '');
  return file.startsWith('file:') ? fileURLToPath(file) : file;
}
