import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { RequestHandler } from 'express';
import { basePathOf } from './base-path.js';

/** Sends a folder's `index.html` with its `./` addresses made absolute, so that it loads at any depth and any prefix. */
export function htmlPage(folder: string, servedAt: string): RequestHandler {
  return async (_, response) => {
    const html = await readFile(join(folder, 'index.html'), 'utf8');
    const page = html.replaceAll('="./', () => `="${basePathOf(response)}${servedAt}`);
    response.set('Cache-Control', 'no-cache').type('html').send(page);
  };
}
