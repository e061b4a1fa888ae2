import { readFileSync } from 'node:fs';
import type { z } from 'zod';
import { envSchema } from '../../libs/config/src/env.js';
import { code, table } from './markdown.js';

const INTRODUCTION = `# Settings

Set these in the environment or in \`.env\`, for which [\`.env.example\`](../../.env.example) is a start. The environment wins, and an empty value counts as unset. Times are seconds, fractions allowed, unless the name says otherwise.

- The file is UTF-8. \`ENV_FILE\`, in the environment, names another.
- A \`#\` after a space starts a comment. Single quotes keep a value as it is.
- \`\${NAME}\` and \`\${NAME:-default}\` read a variable, and \`$\${\` gives \`\${\`. Any other \`$\` is text, though Compose would read \`$NAME\`.
- A malformed setting stops the start. So does a name that is one letter away from a setting of ten characters or more. Other names are ignored.`;

/** Some lines of comment, and the settings that they are about. */
const GROUP = /((?:^# (?![A-Z_]+=).*\n)+)((?:^(?:# )?[A-Z_]+=.*\n)+)/gm;
const schemas: Record<string, z.ZodType | undefined> = envSchema.shape;

/** The meanings are those of `.env.example`, whose names and defaults a test holds to the schema. */
export function settingsPage(): string {
  const [, ...sections] = readFileSync('.env.example', 'utf8').split(/^## /m);
  return [INTRODUCTION, ...sections.map(sectionOf)].join('\n\n');
}

function sectionOf(section: string): string {
  const [title, ...remarks] = section.slice(0, section.indexOf('\n')).split('. ');
  const rows = [...section.matchAll(GROUP)].flatMap(([, comment = '', lines = '']) =>
    [...lines.matchAll(/([A-Z_]+)=(.*)/g)].map(([, name = '', usual], index) => [
      code(name),
      usual ? code(usual) : '',
      index ? 'As above.' : comment.replace(/^# /gm, '').replaceAll('\n', ' ').replaceAll('*', '`*`'),
      ruleOf(name),
    ]),
  );
  return [`## ${title}`, remarks.join('. '), table(['Name', 'Default', 'Meaning', 'Must be'], rows)].join('\n\n');
}

/** What the schema says of a value that fits no rule. */
function ruleOf(name: string): string {
  const message = schemas[name]?.safeParse('?').error?.issues[0]?.message ?? '';
  return message.replace(/^must (be )?/, '').replaceAll('*', '`*`');
}
