// A provider refuses a whole request for one schema that it dislikes. So each tool's is mended before it is offered.
import { isObject, itemsOf, type JsonSchema, mapSchemas, portable, resolveReference } from '#llm';

const NOT_AT_THE_TOP = ['$schema', '$ref', 'enum', 'const', 'not', 'allOf', 'anyOf', 'oneOf'];

/** A plain object at the top, with a reference or a choice there folded into one set of properties. */
export function asPlainObject(schema: JsonSchema): JsonSchema {
  const rest = Object.entries(schema).filter(
    ([keyword]) => !NOT_AT_THE_TOP.includes(keyword) && keyword !== 'required',
  );
  const { properties, required } = fold(schema, schema, new Set());
  const folded = { ...Object.fromEntries(rest), type: 'object', properties, ...(required.length && { required }) };
  return mapSchemas(folded, withItems);
}

const offered = new WeakMap<JsonSchema, JsonSchema>();

/** What the model is shown of any tool's parameters. Arguments are still checked against the schema as declared. */
export function offerable(schema: JsonSchema): JsonSchema {
  let mended = offered.get(schema);
  if (!mended) {
    mended = portable(asPlainObject(schema));
    offered.set(schema, mended);
  }
  return mended;
}

function withItems(schema: JsonSchema): JsonSchema {
  if (![schema.type].flat().includes('array') || isObject(schema.items)) return schema;
  // A list there is draft-07's tuple, which OpenAI refuses too.
  return { ...schema, items: itemsOf(schema.items).length ? { anyOf: schema.items } : {} };
}

function fold(schema: unknown, root: JsonSchema, seen: Set<unknown>): { properties: JsonSchema; required: unknown[] } {
  if (!isObject(schema) || seen.has(schema)) return { properties: {}, required: [] };
  seen.add(schema);
  const foldAll = (parts: unknown[]): ReturnType<typeof fold>[] => parts.map((part) => fold(part, root, seen));
  const always = foldAll([resolveReference(schema.$ref, root), ...itemsOf(schema.allOf)]);
  const choices = foldAll([...itemsOf(schema.anyOf), ...itemsOf(schema.oneOf)]);

  const variants = new Map<string, Map<string, unknown>>();
  for (const [name, property] of [...always, ...choices].flatMap(({ properties }) => Object.entries(properties))) {
    variants.set(name, (variants.get(name) ?? new Map<string, unknown>()).set(JSON.stringify(property), property));
  }
  const merged = [...variants].map(([name, ways]): [string, unknown] => {
    const anyOf = [...ways.values()];
    return [name, anyOf.length > 1 ? { anyOf } : anyOf[0]];
  });
  const inEveryChoice = choices[0]?.required.filter((name) => choices.every(({ required }) => required.includes(name)));
  return {
    properties: { ...Object.fromEntries(merged), ...(isObject(schema.properties) && schema.properties) },
    required: [
      ...new Set([itemsOf(schema.required), ...always.map(({ required }) => required), inEveryChoice ?? []].flat()),
    ],
  };
}
