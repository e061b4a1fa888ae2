// Links, with a scheme or without.
import type { Value } from './value.types.js';

const REST = '(?:(?!\\]\\(|\'[,}]|,https?://)[^\\s"<>`|\\\\\\u3000-\\u303f\\uff00-\\uffef])';
const LABEL = '[\\p{sc=Latin}\\p{sc=Cyrillic}\\d-]{1,63}';
const PORT = '(?::\\d{2,5})?';
const GENERIC_DOMAINS = 'com|org|net|edu|gov|int|info|biz|app|dev|xyz|shop|store|online|site|cloud|link|help|example';
// "Node.js/Express" and "main.py/util.py" are no links.
const COUNTRY_DOMAIN = '(?!js|ts|py|md|rb|cs|go|rs|sh|ft)[a-z]{2}';

/** A host by itself is a word, like "Node.js", unless it begins with "www.". */
export const LINK = [
  `[a-z][a-z\\d+]{1,15}://${REST}+`,
  `(?<![\\w@./-])www\\.(?:${LABEL}\\.){1,8}\\p{sc=Latin}{2,24}(?![\\w@])${PORT}(?:[/?#]${REST}*)?`,
  `(?<![\\w@./-])(?:${LABEL}\\.){1,8}(?<=[a-z][\\d-]{0,9}\\.)(?:${GENERIC_DOMAINS}|${COUNTRY_DOMAIN})${PORT}/(?=[\\w#?~@%])${REST}+`,
].join('|');
/** A quick test that every link passes. */
export const MAY_HOLD_LINK = /:\/\/|www\.|\.[a-z]{2,7}\//i;
export const SCHEME = /^[a-z][a-z\d+]{1,15}:\/\//i;

export function isLink({ form, keys: [key = ''] }: Value): boolean {
  return form === 'address' && SCHEME.test(key);
}

/** A link without a scheme stands for the same link with either of the web's. */
export function linkKeys(link: string): string[] {
  const key = withoutPercentCodes(link.replaceAll('&amp;', '&'))
    .toLowerCase()
    .replace(/^((?:[^/]+\/\/)?[^/]+)\/$/, '$1');
  return SCHEME.test(key) ? [key] : [`https://${key}`, `http://${key}`];
}

/** Those that change nothing: "%C3%A9" is "é", but "%2F" is no slash. */
function withoutPercentCodes(link: string): string {
  try {
    return decodeURI(link);
  } catch {
    return link;
  }
}
