const LOOKS_LIKE_JSON = /^\s*(?:\{\s*"|\[\s*(?:[{["]|[-\d.]+\s*[,\]]))/;
/** A string, which may be cut short; an empty pair; or a sign with the space around it. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|\{\s*\}|\[\s*\]|[{[,:]\s*|\s+[}\]]?|[}\]]/g;
const ESCAPE = /\\(?:u([\da-fA-F]{4})|(.))/g;
const BLANKS: Record<string, string> = { n: '\n', t: '\t', r: '', b: ' ', f: ' ' };
const DEEPEST_INDENT = 12;

/**
 * JSON indented and without its escapes, and any other text as it is. It doesn't parse, since a result may have been
 * cut short and its long numbers must keep every digit.
 */
export function readableJson(text: string): string {
  if (!LOOKS_LIKE_JSON.test(text)) return text;
  let depth = 0;
  const newLine = (change: number): string => {
    depth = Math.max(0, depth + change);
    return `\n${'  '.repeat(Math.min(depth, DEEPEST_INDENT))}`;
  };
  return text.replace(TOKEN, (token) => {
    if (token.startsWith('"')) return unescape(token);
    const sign = token.trim();
    if (sign === '{' || sign === '[') return sign + newLine(1);
    if (sign === '}' || sign === ']') return newLine(-1) + sign;
    if (sign === ',') return sign + newLine(0);
    return sign === ':' ? ': ' : token;
  });
}

function unescape(quoted: string): string {
  return quoted.replace(ESCAPE, (_, code: string | undefined, other: string) =>
    code ? String.fromCharCode(parseInt(code, 16)) : (BLANKS[other] ?? other),
  );
}
