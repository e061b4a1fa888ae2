import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';

/** `id` is its path in the folder, spelled alike on every system. */
export type FolderEntry =
  { id: string; path: string; size: number } | { id: string; skipped: string; isBrokenLink?: boolean };

/** Also Word's lock files. */
const HIDDEN = /^(\.|~\$|node_modules$)/;

/** Follows links. Throws if a folder can't be listed, since its documents would otherwise pass for deleted. */
export async function* filesIn(folder: string, prefix = '', above: string[] = []): AsyncGenerator<FolderEntry> {
  const real = await realpath(folder);
  if (above.includes(real)) {
    yield { id: prefix, skipped: 'It links to a folder that holds it.' };
    return;
  }
  for (const name of (await readdir(folder)).sort()) {
    const [id, path] = [prefix + name.normalize('NFC'), join(folder, name)];
    const found = await stat(path).catch(unlessBrokenLink);
    if (HIDDEN.test(name)) yield { id, skipped: 'It is hidden, or belongs to a program.' };
    else if (found?.isDirectory()) yield* filesIn(path, `${id}/`, [...above, real]);
    else if (found?.isFile()) yield { id, path, size: found.size };
    else yield { id, skipped: 'It is not a file, or links to none.', isBrokenLink: !found };
  }
}

function unlessBrokenLink(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT' && error.code !== 'ELOOP') throw error;
  return undefined;
}
