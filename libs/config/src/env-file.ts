import { parse } from 'dotenv';
import { StartError } from '#errors';
import { SETTING_NAMES, type Variables } from './env.js';
import { readTextFile } from './text-file.js';

/** The name that a line begins with, also in the ways that cmd, PowerShell and YAML lists set one. */
const LEADING_NAME = /^[^\w#]*(?:(?:export|setx?)\s+"?|env:)?(\w+)/i;

/** The variables of a `.env`. dotenv skips or keeps whatever it doesn't understand, so our own settings are checked. */
export function readEnvFile(path: string): Variables {
  const text = readTextFile(path, 'ENV_FILE') ?? '';
  const variables: Variables = parse(text);
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const name = LEADING_NAME.exec(line)?.[1]?.toUpperCase() ?? '';
    const problem = SETTING_NAMES.includes(name) && problemWith(name, variables[name]);
    if (problem) throw new StartError(`${path}, line ${index + 1}: ${problem}.`);
  }
  return variables;
}

function problemWith(name: string, value: string | undefined): string | undefined {
  if (value === undefined) return `write it as ${name}=value`;
  if (/^["'`“”„‘’]/.test(value)) return `${name} has a stray quote. Use a pair of straight ones, or none`;
  if (/[\r\n]/.test(value.trim()))
    return `${name} has a line break. Between double quotes \\n and \\r make one, so give a Windows path single quotes`;
  return undefined;
}
