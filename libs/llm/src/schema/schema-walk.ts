import { isObject } from '#core';
import type { JsonSchema } from '../model.types.js';

/** What a `$ref` within the schema points to. */
export function resolveReference(reference: unknown, root: JsonSchema): unknown {
  if (typeof reference !== 'string' || !/^#(\/|$)/.test(reference)) return undefined;
  return reference
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'))
    .reduce<unknown>((at, key) => (Object(at) as JsonSchema)[key], root);
}

const HOLD_SCHEMAS = [
  ...['items', 'prefixItems', 'additionalItems', 'contains', 'additionalProperties', 'propertyNames'],
  ...['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else'],
];
const HOLD_NAMED_SCHEMAS = ['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions'];

/** A copy in which `change` was applied to each schema. Data, such as a `default` or a property's name, is left alone. */
export function mapSchemas(schema: JsonSchema, change: (schema: JsonSchema) => JsonSchema): JsonSchema {
  const mapInner = (inner: unknown): unknown => {
    if (Array.isArray(inner)) return inner.map(mapInner);
    return isObject(inner) ? mapSchemas(inner, change) : inner;
  };
  const entries = Object.entries(schema).map(([keyword, value]): [string, unknown] => {
    if (HOLD_SCHEMAS.includes(keyword)) return [keyword, mapInner(value)];
    if (!HOLD_NAMED_SCHEMAS.includes(keyword) || !isObject(value)) return [keyword, value];
    return [keyword, Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, mapInner(inner)]))];
  });
  return change(Object.fromEntries(entries));
}
