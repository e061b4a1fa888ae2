// The keywords of one schema that hold no other schema, in JSON Schema 2020-12. A malformed one is dropped, since it
// would make a provider refuse the whole request. So are those that only document, such as `example` and `xml`.
import { itemsOf, type JsonSchema } from '#llm';
import type { Fields } from './references.js';

const TYPES: unknown[] = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];

const isText = (value: unknown): boolean => typeof value === 'string';
const isCount = (value: unknown): boolean => Number.isSafeInteger(value) && Number(value) >= 0;
const isAnything = (): boolean => true;

function isPattern(value: unknown): boolean {
  try {
    return typeof value === 'string' && Boolean(new RegExp(value, 'u'));
  } catch {
    return false;
  }
}

const KEPT_IF = new Map<string, (value: unknown) => boolean>([
  ['description', isText],
  ['format', isText],
  ['pattern', isPattern],
  ['const', isAnything],
  ['default', isAnything],
  ['uniqueItems', (value) => value === true],
  ['minimum', Number.isFinite],
  ['maximum', Number.isFinite],
  ['exclusiveMinimum', Number.isFinite],
  ['exclusiveMaximum', Number.isFinite],
  // In floating point, 19.99 is no multiple of 0.01.
  ['multipleOf', (value) => isCount(value) && value !== 0],
  ['minLength', isCount],
  ['maxLength', isCount],
  ['minItems', isCount],
  ['maxItems', isCount],
  ['minProperties', isCount],
  ['maxProperties', isCount],
]);

export function plainKeywords(schema: Fields): JsonSchema {
  const kept = Object.fromEntries(Object.entries(schema).filter(([keyword, value]) => KEPT_IF.get(keyword)?.(value)));

  const types = [...new Set([schema.type].flat())].filter((type) => TYPES.includes(type));
  if (types.length) kept.type = types.length > 1 ? types : types[0];

  // In YAML, people forget the quotes around strings such as 1 and true.
  const asDeclared = (value: unknown): unknown =>
    kept.type === 'string' && (typeof value === 'number' || typeof value === 'boolean') ? String(value) : value;
  if (itemsOf(schema.enum).length) kept.enum = [...new Set(itemsOf(schema.enum).map(asDeclared))];

  // In 3.0 these are flags on the bound.
  if (schema.exclusiveMinimum === true && 'minimum' in kept) kept.exclusiveMinimum = kept.minimum;
  if (schema.exclusiveMaximum === true && 'maximum' in kept) kept.exclusiveMaximum = kept.maximum;
  return kept;
}

/** What 3.0 means by `nullable`. */
export function orNull(schema: JsonSchema): JsonSchema {
  const isCombined = ['$ref', 'allOf', 'anyOf', 'const'].some((keyword) => keyword in schema);
  if (isCombined) return { anyOf: [schema, { type: 'null' }] };
  const widened = { ...schema };
  if (schema.type) widened.type = [...new Set([schema.type, 'null'].flat())];
  if (schema.enum) widened.enum = [...new Set([...itemsOf(schema.enum), null])];
  return widened;
}
