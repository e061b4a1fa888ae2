// A provider refuses a whole request for one keyword that it dislikes, or silently drops the keyword. So a model is
// shown a schema that says no more than all of them understand. Values are still checked against the declared one.
import { isDeepStrictEqual } from 'node:util';
import { isObject, itemsOf } from '../loose-json.js';
import type { JsonSchema } from '../model.types.js';
import { mapSchemas, resolveReference } from './schema-walk.js';

const COUNT_BOUNDS = ['minLength', 'maxLength', 'minItems', 'maxItems'];
/** llama.cpp turns a schema into a grammar, which can't count this far. */
const SMALLEST_UNSENT_BOUND = 2000;
/** OpenAI compiles patterns with Python's `re`: no Unicode properties, braced code points, control letters or named groups. */
const NOT_IN_PYTHON = /\\(?:[pPu]\{|k<|c[A-Za-z])|\(\?<[A-Za-z_$]/;
const LARGEST_INLINED_CHARACTERS = 2000;
const DEFINITIONS = ['$defs', 'definitions'];
const ANNOTATIONS = ['title', 'description', 'default', 'examples'];

export function portable(schema: JsonSchema): JsonSchema {
  const inlined = withSmallReferencesInlined(schema);
  return mapSchemas(inlined, (inner) => withoutUnreadable(withoutConst(withoutAllOf(inner))));
}

/** Ollama drops a `$ref` inside a property. One that is large or recursive stays, with the definitions. */
function withSmallReferencesInlined(root: JsonSchema): JsonSchema {
  const expansions = new Map<unknown, JsonSchema | undefined>();
  const expansionOf = (reference: unknown): JsonSchema | undefined => {
    if (expansions.has(reference)) return expansions.get(reference);
    // While it is being expanded, a reference to itself finds nothing and stays.
    expansions.set(reference, undefined);
    const target = resolveReference(reference, root);
    const expanded = isObject(target) ? mapSchemas(target, inline) : undefined;
    const text = JSON.stringify(expanded ?? {});
    if (text.length <= LARGEST_INLINED_CHARACTERS && !hasReference(text)) expansions.set(reference, expanded);
    return expansions.get(reference);
  };
  const inline = (schema: JsonSchema): JsonSchema => {
    const { $ref, ...siblings } = schema;
    const expansion = $ref === undefined ? undefined : expansionOf($ref);
    return (expansion && merge([expansion, siblings])) ?? schema;
  };
  const inlined = mapSchemas(root, inline);
  const bare = Object.fromEntries(Object.entries(inlined).filter(([keyword]) => !DEFINITIONS.includes(keyword)));
  return hasReference(JSON.stringify(bare)) ? inlined : bare;
}

function hasReference(json: string): boolean {
  return json.includes('"$ref":"');
}

/** Ollama drops this too. */
function withoutAllOf(schema: JsonSchema): JsonSchema {
  const { allOf, ...own } = schema;
  const parts = itemsOf(allOf);
  return (parts.length && parts.every(isObject) && merge([...parts, own])) || schema;
}

/** One schema that says what all of these do. Undefined if two of them say different things in one place. */
function merge(parts: JsonSchema[]): JsonSchema | undefined {
  const merged = new Map<string, unknown>();
  for (const [keyword, value] of parts.flatMap((part) => Object.entries(part))) {
    const earlier = merged.get(keyword);
    if (earlier === undefined || ANNOTATIONS.includes(keyword) || isDeepStrictEqual(earlier, value))
      merged.set(keyword, value);
    else if (keyword === 'required') merged.set(keyword, [...new Set([...itemsOf(earlier), ...itemsOf(value)])]);
    else if (keyword === 'properties' && isObject(earlier) && isObject(value)) {
      const shared = Object.keys(value).filter((name) => Object.hasOwn(earlier, name));
      if (shared.some((name) => !isDeepStrictEqual(earlier[name], value[name]))) return undefined;
      merged.set(keyword, { ...earlier, ...value });
    } else return undefined;
  }
  return Object.fromEntries(merged);
}

/** And this. */
function withoutConst(schema: JsonSchema): JsonSchema {
  const { const: only, ...rest } = schema;
  return only === undefined ? schema : { ...rest, enum: [only] };
}

function withoutUnreadable(schema: JsonSchema): JsonSchema {
  const isUnreadable = ([keyword, value]: [string, unknown]): boolean => {
    if (keyword === 'pattern') return NOT_IN_PYTHON.test(String(value));
    if (keyword === 'patternProperties') return Object.keys(value ?? {}).some((key) => NOT_IN_PYTHON.test(key));
    return COUNT_BOUNDS.includes(keyword) && Number(value) >= SMALLEST_UNSENT_BOUND;
  };
  return Object.fromEntries(Object.entries(schema).filter((entry) => !isUnreadable(entry)));
}
