import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { decodeText, messageOf, StartError } from '#core';

/** Every path that was asked for, which is what `agentcore dev` watches. */
export const FILES_READ = new Set<string>();

/** A text file that an operator typed, or undefined if it is missing. `setting` is the variable that names it. */
export function readTextFile(path: string, setting: string): string | undefined {
  FILES_READ.add(resolve(path));
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new StartError(`${setting} can't be read: ${messageOf(error)}.`);
  }
  const text = decodeText(bytes);
  if (text === undefined) throw new StartError(`${path} is not UTF-8 text. Save it as UTF-8.`);
  return text;
}
