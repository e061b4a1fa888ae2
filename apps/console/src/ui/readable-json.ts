import { createScanner } from 'jsonc-parser';

const LOOKS_LIKE_JSON = /^\s*(?:\{\s*"|\[\s*(?:[{["]|[-\d.]+\s*[,\]]))/;
const OPENS = ['{', '['];
const CLOSES = ['}', ']'];
const DEEPEST_INDENT = 12;

/**
 * JSON indented and without its escapes, and any other text as it is. It doesn't parse, since a result may have been
 * cut short and its long numbers must keep every digit.
 */
export function readableJson(text: string): string {
  if (!LOOKS_LIKE_JSON.test(text)) return text;
  // Not the library's `format`, whose edits take quadratic time to apply.
  const scanner = createScanner(text, true);
  let shown = '';
  let depth = 0;
  let before = '';
  for (let end = 0; end < text.length; end = scanner.getPosition()) {
    scanner.scan();
    const token = text.slice(scanner.getTokenOffset(), scanner.getPosition());
    if (CLOSES.includes(token)) depth = Math.max(0, depth - 1);
    const startsLine = before === ',' || OPENS.includes(before) !== CLOSES.includes(token);
    if (startsLine) shown += `\n${'  '.repeat(Math.min(depth, DEEPEST_INDENT))}`;
    else shown += before === ':' ? ' ' : text.slice(end, scanner.getTokenOffset());
    shown += token.startsWith('"') ? `"${scanner.getTokenValue()}${token.endsWith('"') ? '"' : ''}` : token;
    if (OPENS.includes(token)) depth += 1;
    before = token;
  }
  return shown;
}
