import { isObject, itemsOf } from '../loose-json.js';
import type { JsonSchema } from '../model.types.js';
import { mapSchemas } from './schema-walk.js';

const NOT_IN_STRICT_MODE = [
  'allOf',
  'oneOf',
  'not',
  'if',
  'dependentRequired',
  'dependentSchemas',
  'patternProperties',
];

/**
 * OpenAI holds a reply to a schema only in strict mode, which wants every object closed and every property required.
 * Closing an object that lists its properties loses nothing that was asked for. Any other schema only guides the model.
 */
export function strictIfPossible(schema: JsonSchema): { schema: JsonSchema; strict: boolean } {
  let strict = schema.type === 'object';
  const closed = mapSchemas(schema, (inner) => {
    if (NOT_IN_STRICT_MODE.some((keyword) => keyword in inner)) strict = false;
    if (![inner.type].flat().includes('object')) return inner;
    const names = isObject(inner.properties) ? Object.keys(inner.properties) : [];
    const required = new Set(itemsOf(inner.required));
    const isListed = names.length > 0 && names.length === required.size && names.every((name) => required.has(name));
    if (!isListed || inner.additionalProperties) strict = false;
    return { ...inner, additionalProperties: false };
  });
  return { schema: strict ? closed : schema, strict };
}
