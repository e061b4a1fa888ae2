import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFile, mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { type Reply, startScriptedModel } from './scripted-model.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const TSX = pathToFileURL(join(ROOT, 'node_modules/tsx/dist/loader.mjs')).href;
// Node cannot open a pseudo-terminal, so a pipe is marked as one. Readline still decodes the keys itself.
const AS_TERMINAL = 'data:text/javascript,process.stdin.isTTY=true';

export const API_KEY = 'sk-example-test';

interface Options {
  args?: string[];
  env?: Record<string, string | undefined>;
  /** The contents of .env, given the model's address. */
  dotenv?: (url: string) => string;
  /** Makes stdin a terminal, and types one entry at each prompt. */
  keys?: string[];
  modelDown?: boolean;
}

/** Runs a copy of the script in a folder where `openai` is the only package. */
export async function runExample(name: string, replies: Reply[], options: Options = {}) {
  const model = await startScriptedModel(replies);
  const cwd = await mkdtemp(join(tmpdir(), 'example-'));
  try {
    await copyFile(join(ROOT, 'examples', name), join(cwd, name));
    await mkdir(join(cwd, 'node_modules'));
    await symlink(join(ROOT, 'node_modules/openai'), join(cwd, 'node_modules/openai'), 'junction');
    if (options.dotenv) await writeFile(join(cwd, '.env'), options.dotenv(model.url));
    if (options.modelDown) await model.close();

    const preload = ['--import', TSX, ...(options.keys ? ['--import', AS_TERMINAL] : [])];
    const env = { OPENAI_API_KEY: API_KEY, OPENAI_BASE_URL: model.url, ...options.env };
    const child = spawn(process.execPath, [...preload, name, ...(options.args ?? [])], { cwd, env, timeout: 50_000 });
    let stdout = '';
    let stderr = '';
    let typed = 0;
    child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => {
      stderr += text;
      const entry = options.keys?.[typed];
      if (entry === undefined || stderr.split('\n> ').length - 1 <= typed) return;
      typed++;
      child.stdin.write(entry);
      if (typed === options.keys?.length) child.stdin.end();
    });
    const [code, signal] = await once(child, 'close');
    const observations = [...stdout.matchAll(/^Observation: (.*)$/gm)].map((match) => match[1]);
    return { code, signal, stdout, stderr, observations, requests: model.requests };
  } finally {
    await model.close();
    await rm(cwd, { recursive: true });
  }
}
