import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { decodeText, splitFrontMatter, StartError } from '#core';
import { FILES_READ, readTextFile } from './text-file.js';

export const SKILL_FILE = 'SKILL.md';
const MOST_BYTES = 1024 * 1024;

/** What the prompt says of a skill. */
export interface Skill {
  name: string;
  description: string;
}

/** By skill, and then by the path inside its folder. */
export type SkillTexts = Record<string, Record<string, string>>;

/** Reads folders of Agent Skills. A folder may also be one skill itself. `setting` is the key that names them. */
export function readSkills(folders: string[], setting: string): { skills: Skill[]; texts: SkillTexts } {
  const found = new Map<string, Skill & { path: string; texts: Record<string, string> }>();
  let bytes = 0;
  for (const folder of folders.flatMap((each) => skillFoldersIn(each, setting))) {
    const path = join(folder, SKILL_FILE);
    const root = realpathSync(folder);
    if (!isInside(path, root)) throw new StartError(`${path} is a link that leaves its folder.`);
    const { fields, body } = splitFrontMatter(withPlainLineEnds(readTextFile(path, setting) ?? ''));
    const [name, description] = ['name', 'description'].map((key) => {
      const value = fields[key];
      if (typeof value === 'string' && value.trim()) return value.trim();
      throw new StartError(`${path} has no ${key} in its front matter.`);
    }) as [string, string];
    if (found.has(name)) throw new StartError(`${path} has the name ${name}, and so has ${found.get(name)!.path}.`);
    const texts = { ...Object.fromEntries(textsIn(root, root, new Set())), [SKILL_FILE]: body.trim() };
    for (const text of Object.values(texts)) bytes += Buffer.byteLength(text);
    if (bytes > MOST_BYTES) throw new StartError(`With ${folder}, the text of ${setting} is over 1 MB.`);
    found.set(name, { name, description, path, texts });
  }
  const all = [...found.values()];
  return {
    skills: all.map(({ name, description }) => ({ name, description })),
    texts: Object.fromEntries(all.map(({ name, texts }) => [name, texts])),
  };
}

function skillFoldersIn(folder: string, setting: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new StartError(`${setting} names ${folder}, which is no folder.`);
  const candidates = [folder, ...namesIn(folder).map((name) => join(folder, name))];
  const skills = candidates.filter((each) => existsSync(join(each, SKILL_FILE)));
  if (!skills.length) throw new StartError(`${setting} names ${folder}, which has no NAME/${SKILL_FILE}.`);
  return skills[0] === folder ? [folder] : skills;
}

/** Not what is hidden, such as `.env`, nor what is no text, nor what a link has brought in from outside. */
function* textsIn(folder: string, root: string, above: Set<string>): Generator<[string, string]> {
  for (const name of namesIn(folder)) {
    const path = join(folder, name);
    if (!isInside(path, root)) continue;
    const [real, stats] = [realpathSync(path), statSync(path)];
    if (stats.isDirectory() && !above.has(real)) yield* textsIn(path, root, new Set([...above, real]));
    if (!stats.isFile()) continue;
    FILES_READ.add(path);
    const text = decodeText(readFileSync(path));
    if (text !== undefined && !text.includes('\0'))
      yield [path.slice(root.length + 1).replaceAll(sep, '/'), withPlainLineEnds(text)];
  }
}

function namesIn(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => !name.startsWith('.') && name !== 'node_modules')
    .sort();
}

function isInside(path: string, root: string): boolean {
  return existsSync(path) && realpathSync(path).startsWith(root + sep);
}

function withPlainLineEnds(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}
