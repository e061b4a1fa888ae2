import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { readSkills } from './skills.js';

const root = mkdtempSync(join(tmpdir(), 'agentcore-skills-'));
afterAll(() => rmSync(root, { recursive: true }));

function read(files: Record<string, string | Buffer>) {
  const folder = mkdtempSync(join(root, 'skills-'));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return readSkills([folder], 'skills');
}
const skill = (fields: string) => `---\n${fields}\n---\nThe body.\n`;
const GOOD = skill('name: pdf\ndescription: Use when: a PDF is sent.');

test.each([
  ['a colon in its description', GOOD],
  ['CRLF and a byte-order mark', `\ufeff${GOOD.replaceAll('\n', '\r\n')}`],
  [
    'a folded description and other keys',
    skill('name: pdf\ndescription: >\n  Use when:\n  a PDF is sent.\nmetadata:\n  by: x'),
  ],
])('a skill loads with %s, and without its hidden and binary files', (_, text) => {
  expect(read({ 'pdf/SKILL.md': text, 'pdf/.env': 'KEY=1', 'pdf/logo.png': Buffer.from([137, 80, 0, 255]) })).toEqual({
    skills: [{ name: 'pdf', description: 'Use when: a PDF is sent.' }],
    texts: { pdf: { 'SKILL.md': 'The body.' } },
  });
});

test.each([
  [{ 'a/SKILL.md': skill('name: a') }, /a.SKILL.md has no description/],
  [{ 'a/SKILL.md': 'No front matter.' }, /a.SKILL.md has no name/],
  [{ 'a/SKILL.md': GOOD, 'b/SKILL.md': GOOD }, /b.SKILL.md has the name pdf, and so has .*a.SKILL.md/],
  [{ 'a/SKILL.md': GOOD, 'a/large.md': 'x'.repeat(2 ** 20) }, /over 1 MB/],
  [{ 'a/README.md': '' }, /no NAME\/SKILL.md/],
])('a bad folder is refused by name: %#', (files, message) => expect(() => read(files)).toThrow(message));
