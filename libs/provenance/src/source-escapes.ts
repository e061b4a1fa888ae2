// A source as its reader sees it, without the escapes of JSON and HTML.

export const LOOKS_LIKE_JSON = /^(?:```\n)?\s*(?:\{\s*"|\[\s*(?:[{["]|[-\d.]+\s*,))/;
export const STRING_OR_COMMA = /"[^"\\]*(?:\\.[^"\\]*)*(?:"|\\?$)|,/g;
const ENTITY = /&(?:#(\d{1,7})|#[xX]([\da-fA-F]{1,6})|([a-z]{2,6}));/g;
const LAST_CODE_POINT = 0x10ffff;
/** Those that can stand in a value or end one. */
const NAMED_ENTITIES = new Map(
  Object.entries({
    ...{ amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", rsquo: '’', nbsp: '\u00a0', thinsp: '\u202f' },
    ...{ ndash: '–', minus: '-', hyphen: '-', commat: '@', period: '.', comma: ',', colon: ':', sol: '/' },
    ...{ lowbar: '_', equals: '=', quest: '?', num: '#', plus: '+', percnt: '%', euro: '€', pound: '£', dollar: '$' },
  }),
);

export function withoutEscapes(raw: string): string {
  const text = LOOKS_LIKE_JSON.test(raw) ? raw.replace(STRING_OR_COMMA, unescapeJson) : raw;
  return text.replace(ENTITY, (entity, decimal?: string, hex?: string, name?: string) => {
    if (name) return NAMED_ENTITIES.get(name) ?? entity;
    const code = hex ? parseInt(hex, 16) : Number(decimal);
    return code <= LAST_CODE_POINT ? String.fromCodePoint(code) : entity;
  });
}

// Not JSON.parse: a result may be cut short, and its long numbers must keep every digit.
function unescapeJson(piece: string): string {
  if (piece === ',') return ', ';
  return piece.replace(/\\(?:u([\da-f]{4})|([bfnrt])|(.))/gi, (_, code?: string, blank?: string, other?: string) =>
    code ? String.fromCharCode(parseInt(code, 16)) : blank ? '\n' : (other as string),
  );
}
