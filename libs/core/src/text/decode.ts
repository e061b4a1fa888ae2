import { getBOMEncoding, normalizeEncoding, TextDecoder } from '@exodus/bytes/encoding.js';

/**
 * A file's text: as its byte-order mark says, or else as `charset` does, and otherwise as UTF-8. Undefined if the
 * bytes are not that. Node's own decoder misreads windows-1252.
 */
export function decodeText(bytes: Uint8Array, charset = 'utf-8'): string | undefined {
  const encoding = getBOMEncoding(bytes) ?? normalizeEncoding(charset) ?? 'utf-8';
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    return text.includes('\0') ? undefined : text;
  } catch {
    return undefined;
  }
}
