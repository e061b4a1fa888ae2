import { StartError } from '#core';
import { SETTING_NAMES, type Variables } from './env.js';
import { readReference } from './reference.js';
import { readTextFile } from './text-file.js';

/** The name that a line begins with, also in the ways that cmd, PowerShell and YAML lists set one. */
const LEADING_NAME = /^[^\w#]*(?:(?:export|setx?)\s+"?|env:)?(\w+)/i;

/** A shorter setting is too like other programs' names. */
const LEAST_LENGTH_OF_A_SLIP = 10;

const BLANK = '[^\\S\\n]';
const NAME = `^${BLANK}*(?:export${BLANK}+)?(?<name>[\\w.-]+)(?:${BLANK}*=|:(?=\\s))`;
const QUOTED = `${BLANK}*(?<quote>['"\`])(?<quoted>(?:\\\\\\k<quote>|(?!\\k<quote>)[^])*)\\k<quote>${BLANK}*(?:#.*)?$`;
const ASSIGNMENT = new RegExp(`${NAME}(?:${QUOTED}|(?<bare>.*))`, 'gm');

/** `${…}`, or Compose's `$${…}` for that text itself. Any other `$` is text, since passwords hold them. */
const REFERENCE = /\$(\$?)\{([^}]*)\}/g;

export interface EnvFile {
  variables: Variables;
  /** Why a variable has no value, by its name. Other programs share the file, so it matters only once one is read. */
  problems: Map<string, string>;
}

/** The `.env` with our settings. A line that is no assignment is skipped, unless it is meant to set one of those. */
export function readEnvFile(path: string, environment: Variables): EnvFile {
  const text = readTextFile(path, 'ENV_FILE') ?? '';
  const file = parseEnvFile(text, path, environment);
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const name = LEADING_NAME.exec(line)?.[1]?.toUpperCase() ?? '';
    if (!SETTING_NAMES.includes(name)) {
      const meant = Object.hasOwn(file.variables, name) && SETTING_NAMES.find((setting) => isSlipFor(setting, name));
      if (meant)
        throw new StartError(
          `${path}, line ${index + 1}: ${name} is no setting. If you mean ${meant}, correct it. If not, rename it.`,
        );
      continue;
    }
    const unreadable = file.problems.get(name);
    if (unreadable && environment[name] !== undefined) continue;
    if (unreadable) throw new StartError(unreadable);
    const problem = problemWith(name, file.variables[name]);
    if (problem) throw new StartError(`${path}, line ${index + 1}: ${problem}.`);
  }
  return file;
}

/** As in sh and Compose, `#` starts a comment only after white space, and single quotes keep a value as it is. */
export function parseEnvFile(saved: string, path: string, environment: Variables): EnvFile {
  const text = saved.replace(/\r\n?/g, '\n');
  const variables: Variables = {};
  const problems = new Map<string, string>();
  let line = 1;
  let countedTo = 0;
  for (const { groups, index } of text.matchAll(ASSIGNMENT)) {
    line += text.slice(countedTo, index).split('\n').length - 1;
    countedTo = index;
    const { name = '', quote, quoted, bare = '' } = groups ?? {};
    let value = quoted ?? bare.replace(/\s#.*/, '').trim();
    if (quote === '"') value = value.replaceAll('\\n', '\n').replaceAll('\\r', '\r');
    try {
      variables[name] = quote === "'" ? value : expand(value, (other) => environment[other] ?? variables[other]);
      problems.delete(name);
    } catch (error) {
      delete variables[name];
      problems.set(name, `${path}, line ${line}: ${name} ${(error as Error).message}, or put it in single quotes.`);
    }
  }
  return { variables, problems };
}

function expand(value: string, read: (name: string) => string | undefined): string {
  return value.replace(REFERENCE, (reference, escape: string, inside: string) => {
    if (escape) return reference.slice(1);
    const { name, value: result } = readReference(inside, read) ?? {};
    if (!name) throw new Error('has a ${…} that is not understood. Write ${NAME} or ${NAME:-default}');
    if (result === undefined) throw new Error(`reads ${name}, which is not set. Set that on an earlier line`);
    return result;
  });
}

/** Whether a letter is missing, added, changed or swapped. A number at the end is a second one of its kind. */
function isSlipFor(setting: string, name: string): boolean {
  if (setting.length < LEAST_LENGTH_OF_A_SLIP || name.replace(/\d$/, '') === setting) return false;
  const differsAt = [...setting].findIndex((letter, index) => letter !== name[index]);
  const at = differsAt < 0 ? setting.length : differsAt;
  const [meant, written] = [setting.slice(at), name.slice(at)];
  const swapped = meant.charAt(1) + meant.charAt(0) + meant.slice(2);
  return [meant, meant.slice(1)].includes(written.slice(1)) || [meant.slice(1), swapped].includes(written);
}

function problemWith(name: string, value: string | undefined): string | undefined {
  if (value === undefined) return `write it as ${name}=value`;
  if (/^["'`“”„‘’]/.test(value)) return `${name} has a stray quote. Use a pair of straight ones, or none`;
  if (/[\r\n]/.test(value.trim()))
    return `${name} has a line break. Between double quotes \\n and \\r make one, so give a Windows path single quotes`;
  return undefined;
}
