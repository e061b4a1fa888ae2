import { subtle } from 'node:crypto';
import { cleanText } from '#core';

const MAX_NAME_LENGTH = 255;

export async function hashOf(bytes: Buffer): Promise<Buffer> {
  return Buffer.from(await subtle.digest('SHA-256', bytes));
}

/** One line, with no folder. A long one keeps its end, where the extension is. */
export function cleanName(name: string): string {
  const base = name.slice(-MAX_NAME_LENGTH).split(/[/\\]/).at(-1) ?? '';
  return cleanText(base.replace(/\p{Cc}/gu, ' ').trim()) || 'file';
}
