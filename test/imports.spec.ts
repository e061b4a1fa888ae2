import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';

// ESLint keeps the libraries in layers. This does the same for the files of each.
const FOLDERS = ['libs', 'apps/api', 'apps/cli', 'apps/package', 'apps/worker'];
const RELATIVE_IMPORT = /(?:from |import\()'(\.[^']+)\.js'/g;

function importsOf(file: string): string[] {
  return [...readFileSync(file, 'utf8').matchAll(RELATIVE_IMPORT)].map(([, path]) => join(dirname(file), `${path}.ts`));
}

function findRings(imports: Map<string, string[]>): string[][] {
  const rings: string[][] = [];
  const finished = new Set<string>();
  function visit(file: string, path: string[]): void {
    if (path.includes(file)) return void rings.push(path.slice(path.indexOf(file)));
    if (finished.has(file)) return;
    for (const imported of imports.get(file) ?? []) visit(imported, [...path, file]);
    finished.add(file);
  }
  for (const file of imports.keys()) visit(file, []);
  return rings;
}

test('a ring is found', () => {
  expect(findRings(new Map(Object.entries({ a: ['b'], b: ['c', 'd'], c: ['b'] })))).toEqual([['b', 'c']]);
});

test('no files of the server import each other, even for types', () => {
  const files = FOLDERS.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((path) => join(folder, path)),
  ).filter((file) => file.endsWith('.ts'));
  const imports = new Map(files.map((file) => [file, importsOf(file)]));
  expect(imports.get(join('libs/agent/src/index.ts'))).toContain(join('libs/agent/src/agent.ts'));
  expect(findRings(imports)).toEqual([]);
});
