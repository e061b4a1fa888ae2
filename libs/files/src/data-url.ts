import { invalidField } from '#core';

export function decodeDataUrl(url: string): { bytes: Buffer; contentType: string } {
  const comma = url.indexOf(',');
  if (comma < 0) throw invalidField('url', 'A data URL must have a comma before its data.');
  const header = url.slice('data:'.length, comma);
  const data = url.slice(comma + 1);
  const contentType = header.replace(/^\s*(?=;|$)/, 'text/plain');
  if (/;\s*base64$/i.test(header)) {
    // Node would skip what it does not know, and give other bytes than were meant.
    if (/[^\w+/=\s-]/.test(data)) throw invalidField('url', "A data URL's data is not base64.");
    return { bytes: Buffer.from(data, 'base64'), contentType };
  }
  return { bytes: percentDecode(Buffer.from(data)), contentType };
}

const PERCENT = '%'.charCodeAt(0);
const HEX_DIGITS = Array.from({ length: 256 }, (_, code) => parseInt(String.fromCharCode(code), 16));

/** In place. `decodeURIComponent` would refuse bytes that are not UTF-8. */
function percentDecode(bytes: Buffer): Buffer {
  const digitAt = (index: number): number => HEX_DIGITS[bytes[index] ?? 0] as number;
  let length = 0;
  for (let index = 0; index < bytes.length; index += 1) {
    const escaped = bytes[index] === PERCENT ? 16 * digitAt(index + 1) + digitAt(index + 2) : NaN;
    bytes[length++] = Number.isNaN(escaped) ? (bytes[index] as number) : escaped;
    if (!Number.isNaN(escaped)) index += 2;
  }
  return bytes.subarray(0, length);
}
