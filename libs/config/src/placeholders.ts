import { homedir } from 'node:os';
import { basename, sep } from 'node:path';
import { z } from 'zod';
import { isObject } from '#core';
import type { KeyPath, Report } from './json-document.js';
import { isSdkModel } from './models.js';
import { readReference } from './reference.js';
import { holdsSecret, secretsIn, secretsOfVariable } from './secrets.js';

const PLAIN = /\$\{\w+\}/;
/** Forms that only an editor or a CI system fills in, and no shell. */
const OF_EDITORS = /\$\{(?:env|input):[^}]*\}|\$\{\{[^}]*\}\}/;
const BRACED = /\$\{[^}]*\}|\{(?:env|file):[^}]*\}/;
/** Only as a word or a part of a path, since passwords hold `$`, and URLs `%`. */
const BARE = /(?<=^|[\s:;,=/])(?:\$[A-Za-z_]\w*|%[A-Za-z_]\w{2,}%)(?=$|[\s:;,/\\@&])/;

const anyOf = (...forms: RegExp[]): RegExp => new RegExp(forms.map(({ source }) => source).join('|'), 'g');
const IN_PROSE = anyOf(PLAIN);
const IN_SCRIPTS = anyOf(PLAIN, OF_EDITORS);
const IN_SETTINGS = anyOf(OF_EDITORS, BRACED);
const IN_CREDENTIALS = anyOf(OF_EDITORS, BRACED, BARE);

const PROSE_FIELDS = ['description', 'parameters', 'prompt', 'outputSchema', 'approval'];

const VARIABLE = /^(?:\$\{(?:env:)?|\{env:)(\w+(?::-[^{]*)?)\}$/;
/** The start of a placeholder that is safe to show: a name, and no default. */
const SHOWN = /^\$?\{+ ?(?:(?:input|config|command|env|file):[\w.-]*|\w+\.\w+|\w+(?=[:-]))/;
/** The words before an argument that is a program, whose own language reads `${…}`. */
const BEFORE_SCRIPT =
  /(?:^|[ /])(?:(?:ba|da|a|k|z)?sh(?: .*)? -[a-z]*c|(?:node|bun|perl|python[\d.]*)(?: -\S+)* (?:-[cep]|--eval))$/;

export interface Surroundings {
  read: (name: string) => string | undefined;
  workspaceFolder: string;
  whenUnset?: string;
}

/** Fills in the placeholders of a config, and gathers its secrets. What a variable holds is never expanded again. */
export class Placeholders {
  readonly secrets: string[] = [];
  private readonly builtIn: Map<string, string>;

  constructor(
    private readonly surroundings: Surroundings,
    private readonly report: Report,
  ) {
    const { workspaceFolder } = surroundings;
    this.builtIn = new Map([
      ['workspaceFolder', workspaceFolder],
      ['workspaceRoot', workspaceFolder],
      ['workspaceFolderBasename', basename(workspaceFolder)],
      ['userHome', homedir()],
      ['pathSeparator', sep],
    ]);
  }

  expand(value: unknown, keys: KeyPath = []): unknown {
    // A copy of one of these would lose its methods.
    if (keys[0] === 'codeTools' || keys[0] === 'workflows' || isSdkModel(value) || value instanceof z.ZodType)
      return value;
    if (typeof value === 'string') return this.expandText(value, keys, formsAt(keys));
    if (Array.isArray(value)) return value.map((item, index) => this.expand(item, [...keys, index]));
    if (!isObject(value)) return value;
    const entries = Object.entries(value).map(([key, item]) => {
      const isArguments = keys.length === 2 && key === 'args' && Array.isArray(item);
      const path = [...keys, key];
      return [key, isArguments ? this.expandArguments(value.command, item, path) : this.expand(item, path)];
    });
    return Object.fromEntries(entries);
  }

  private expandArguments(command: unknown, args: unknown[], keys: KeyPath): unknown[] {
    return args.map((argument, index) => {
      if (typeof argument !== 'string') return argument;
      const before = [command, ...args.slice(0, index)].filter((word) => typeof word === 'string').join(' ');
      return this.expandText(argument, [...keys, index], BEFORE_SCRIPT.test(before) ? IN_SCRIPTS : IN_SETTINGS);
    });
  }

  private expandText(text: string, keys: KeyPath, forms: RegExp): string {
    const expanded = text.replace(forms, (placeholder) => this.fill(placeholder, keys) ?? placeholder);
    this.secrets.push(...secretsIn(expanded, keys));
    return expanded;
  }

  private fill(placeholder: string, keys: KeyPath): string | undefined {
    if (placeholder === '${/}') return sep;
    const isBare = !placeholder.endsWith('}');
    const [, inside = ''] = (isBare ? /(\w+)/ : VARIABLE).exec(placeholder) ?? [];
    const read = (variable: string): string | undefined =>
      this.surroundings.read(variable) ?? this.builtIn.get(variable);
    const { name, value: found } = readReference(inside, read) ?? {};
    if (!name) {
      const shown = SHOWN.exec(placeholder)?.[0].replace(/^\W+/, '');
      const what = shown ? `the placeholder "${shown}"` : 'a placeholder';
      this.report(keys, ` has ${what}, which can't be filled in here. Write \${NAME}, and set NAME in .env`);
      return undefined;
    }
    // "$ecret" is likelier a password than a variable that someone forgot.
    const isText = isBare && name !== name.toUpperCase();
    if (found !== undefined) this.secrets.push(...(holdsSecret(keys) ? [found] : secretsOfVariable(name, found)));
    if (found !== undefined || isText) return found;
    const { whenUnset } = this.surroundings;
    if (whenUnset === undefined) this.report(keys, ` reads ${name}, which is not set`);
    return whenUnset;
  }
}

function formsAt([, , field]: KeyPath): RegExp {
  if (PROSE_FIELDS.includes(String(field))) return IN_PROSE;
  return field === 'headers' || field === 'env' || field === 'apiKey' ? IN_CREDENTIALS : IN_SETTINGS;
}
