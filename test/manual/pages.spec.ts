import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { pagePaths, stalePages } from '../../scripts/manual/pages.js';
import { withSnippets } from '../../scripts/manual/snippets.js';

const proseOf = (path) => readFileSync(path, 'utf8').replace(/^```[^]*?^```$/gm, '');

/** As GitHub makes them. */
const anchorsOf = (path) =>
  [...proseOf(path).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading!
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );

const links = pagePaths().flatMap((page) =>
  [
    ...proseOf(page)
      .replace(/`[^`\n]*`/g, '')
      .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
  ].map(([, file, anchor]) => ({ page, target: file ? join(dirname(page), file) : page, anchor })),
);

test('every page says what its schemas and examples do: "npm run docs" mends that', async () => {
  expect([...(await stalePages()).keys()]).toEqual([]);
});

test('code that comes from no file is refused, and a quotation that has drifted is replaced', () => {
  expect(() => withSnippets('```ts\nlet a;\n```', 'page.md')).toThrow('page.md has code with no');
  expect(withSnippets('<!-- from .npmrc -->\n\n```text\nold\n```', 'page.md')).toContain(
    readFileSync('.npmrc', 'utf8'),
  );
});

test('every link leads to a file, and to a heading of it', () => {
  expect(links.length).toBeGreaterThan(100);
  expect(
    links.filter(({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor))),
  ).toEqual([]);
});

test('the contents list every page', () => {
  const listed = links.flatMap(({ page, target }) => (page === 'docs/README.md' ? [page, target] : []));
  expect(pagePaths().filter((path) => path.startsWith('docs/') && !listed.includes(path))).toEqual([]);
});
