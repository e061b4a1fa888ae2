import { existsSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join, resolve } from 'node:path';
import { readTextFile } from '#config';
import { StartError } from '#core';

const PROMPTS = join('evals', 'metrics', 'prompts');
const PACKAGE_ROOT = dirname(createRequire(import.meta.url).resolve('agentcore/package.json'));

export interface Metric {
  name: string;
  prompt: string;
}

/** The shipped metrics and the working folder's own, which win on a shared name. `names` picks some of them. */
export function loadMetrics(names?: string[]): Metric[] {
  const files = [join(PACKAGE_ROOT, PROMPTS), resolve(PROMPTS)]
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder).map((file) => join(folder, file)))
    .filter((path) => /^[^.].*\.md$/i.test(basename(path)));
  const paths = new Map(files.map((path) => [basename(path).slice(0, -'.md'.length), path]));
  const known = [...paths.keys()].sort();
  return [...new Set(names ?? known)].map((name) => {
    const path = paths.get(name);
    if (!path) throw new StartError(`There is no metric ${JSON.stringify(name)}. There are ${known.join(', ')}.`);
    return { name, prompt: readPrompt(path) };
  });
}

function readPrompt(path: string): string {
  const prompt = readTextFile(path, path)?.trim();
  if (!prompt) throw new StartError(`${path} is empty. Write in it what the judge should look for.`);
  return prompt;
}
