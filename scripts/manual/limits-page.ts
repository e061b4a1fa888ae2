import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';

/** The end of a source file's path, and a sum with one of that file's constants: `{workflow: MOST_STEPS / 2}`. */
const PLACEHOLDER = /\{([\w./-]+): ([^}]+)\}/g;

/** The sentences are in `limits.md`, and each figure is read from the constant that the code goes by. */
export function limitsPage(): string {
  const sources = ['apps/api', 'apps/cli', 'libs'].flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)),
  );
  return readFileSync('scripts/manual/limits.md', 'utf8').replace(PLACEHOLDER, (whole, file: string, sum: string) => {
    const name = /[A-Z][A-Z_]+/.exec(sum)?.[0];
    const values = sources
      .filter((path) => path.endsWith(`/${file}.ts`))
      .flatMap((path) => new RegExp(`const ${name}\\b[^=]*= ([^;]+);`).exec(readFileSync(path, 'utf8'))?.[1] ?? []);
    if (values.length !== 1) throw new Error(`${whole} in limits.md names ${values.length} constants.`);
    const figure = runInNewContext(`const ${name} = ${values[0]}; ${sum}`, { kiB: 1024, MB: 1024 * 1024 }) as number;
    return figure.toLocaleString('en');
  });
}
