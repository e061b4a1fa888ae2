// The input schemas that servers really send, made fit for providers and for our own check.
import { createContext, Script } from 'node:vm';
import { isObject, itemsOf, type JsonSchema } from '#llm';
import { compileSchema } from '../json-schema.js';
import type { ToolDefinition } from '../tool.types.js';

const CHECK_MS = 100;
const BRANCHES = ['allOf', 'anyOf', 'oneOf'];
const NOT_AT_THE_TOP = ['$schema', '$ref', 'enum', 'const', 'not', ...BRANCHES];

/**
 * What the model is shown. A provider refuses the whole request unless each schema is a plain object at the top and
 * each array has `items`, so a reference or a choice at the top is folded into one set of properties.
 */
export function offerable(schema: JsonSchema): JsonSchema {
  const rest = Object.entries(schema).filter(([keyword]) => !NOT_AT_THE_TOP.includes(keyword));
  const { properties, required } = fold(schema, schema, new Set());
  const folded = {
    ...Object.fromEntries(rest),
    type: 'object',
    properties,
    required: required.length ? required : undefined,
  };
  return JSON.parse(JSON.stringify(folded), (_, value: unknown) =>
    isObject(value) && [value.type].flat().includes('array') ? { ...value, items: value.items ?? {} } : value,
  ) as JsonSchema;
}

function fold(schema: unknown, root: JsonSchema, seen: Set<unknown>): { properties: JsonSchema; required: unknown[] } {
  if (!isObject(schema) || seen.has(schema)) return { properties: {}, required: [] };
  seen.add(schema);
  const foldAll = (parts: unknown[]): ReturnType<typeof fold>[] => parts.map((part) => fold(part, root, seen));
  const always = foldAll([resolve(schema.$ref, root), ...itemsOf(schema.allOf)]);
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

function resolve(reference: unknown, root: JsonSchema): unknown {
  if (typeof reference !== 'string' || !reference.startsWith('#/')) return undefined;
  return reference
    .split('/')
    .slice(1)
    .reduce<unknown>((at, key) => (isObject(at) ? at[key] : undefined), root);
}

/**
 * Checks arguments against the schema as the server sent it, compiled on first use. The server checks them too, so
 * it is left to judge alone if the schema is one that we can't compile, or a pattern in it takes too long.
 */
export function lenientCheck(schema: JsonSchema): ToolDefinition['findProblem'] {
  let check: ToolDefinition['findProblem'] | undefined;
  return (args) => {
    try {
      const compiled = (check ??= compileSchema(schema, 'arguments'));
      return withinTime(() => compiled(args));
    } catch {
      check ??= () => undefined;
      return undefined;
    }
  };
}

let runner: { script: Script; context: object } | undefined;

/** A script's timeout is the one thing that interrupts a regular expression on this thread. */
function withinTime<T>(work: () => T): T {
  runner ??= { script: new Script('work()'), context: createContext() };
  return runner.script.runInContext(Object.assign(runner.context, { work }), { timeout: CHECK_MS }) as T;
}
