import { isUtf8 } from 'node:buffer';
import { detect } from 'chardet';
import iconv from 'iconv-lite';
import { Unreadable } from './unreadable.js';

/** Excel and Notepad save in UTF-16 or in the system's code page, and do not say which page that is. */
export function decodeText(bytes: Buffer): string {
  const text = iconv.decode(bytes, isUtf8(bytes) ? 'utf-8' : (detect(bytes) ?? 'utf-8'));
  if (text.includes('\0')) throw new Unreadable('damaged', 'it is damaged, or is not text. Save it as UTF-8');
  return text;
}
