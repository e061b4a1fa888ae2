// Models often send the right value in the wrong type: "25" for 25, or null for a parameter that they mean to skip.
import { cleanJson, findRoundedNumber } from '#core';
import { isObject, itemsOf, type JsonSchema, resolveReference } from '#llm';
import type { Arguments } from '#runs';

/** Later values are left as they were written, and are checked all the same. */
const MOST_VALUES = 5000;

/** The arguments in their declared types, wherever there is just one way to read them. The rest is left as it is. */
export function conform(args: Arguments, schema: JsonSchema): Arguments {
  return conformValue(args, [schema], schema, { values: MOST_VALUES }) as Arguments;
}

/** Whether a parameter can only be text. */
export function isTextParameter(name: string, schema: JsonSchema): boolean {
  const declared = branchesOf([schema], schema).map((branch) => propertySchema(branch, name));
  const types = typesIn(branchesOf(declared, schema));
  return types.has('string') && [...types].every((type) => type === 'string' || type === 'null');
}

function conformValue(given: unknown, schemas: unknown[], root: JsonSchema, budget: { values: number }): unknown {
  budget.values -= 1;
  const branches = branchesOf(schemas, root);
  const value = inDeclaredType(given, typesIn(branches));
  if (Array.isArray(value)) {
    return value.map((item: unknown, index) => {
      if (budget.values <= 0) return item;
      const declared = branches.map((branch) => itemSchema(branch, index));
      return conformValue(item, declared, root, budget);
    });
  }
  if (!isObject(value)) return value;

  const entries: [string, unknown][] = [];
  for (const [name, field] of Object.entries(value)) {
    if (budget.values <= 0) {
      entries.push([name, field]);
      continue;
    }
    const declared = branches.map((branch) => propertySchema(branch, name));
    if (field === null && meansAbsent(name, branches, typesIn(branchesOf(declared, root)))) continue;
    entries.push([name, conformValue(field, declared, root, budget)]);
  }
  return Object.fromEntries(entries);
}

/** The schemas themselves, and all that they refer to, combine or choose among. */
export function branchesOf(schemas: unknown[], root: JsonSchema): JsonSchema[] {
  const found = new Set(schemas.filter(isObject));
  // A set's loop also visits what is added to it meanwhile.
  for (const { $ref, allOf, anyOf, oneOf } of found) {
    const inner = [resolveReference($ref, root), ...itemsOf(allOf), ...itemsOf(anyOf), ...itemsOf(oneOf)];
    for (const schema of inner.filter(isObject)) found.add(schema);
  }
  return [...found];
}

function typesIn(branches: JsonSchema[]): Set<unknown> {
  return new Set(
    branches.flatMap((branch) => {
      const listed = 'const' in branch ? [branch.const] : itemsOf(branch.enum);
      const types = branch.type ? [branch.type].flat() : listed.map(typeOf);
      return branch.nullable === true ? [...types, 'null'] : types;
    }),
  );
}

export function itemSchema({ prefixItems, items }: JsonSchema, index: number): unknown {
  return itemsOf(prefixItems ?? items)[index] ?? items;
}

export function propertySchema({ properties, additionalProperties }: JsonSchema, name: string): unknown {
  return isObject(properties) && Object.hasOwn(properties, name) ? properties[name] : additionalProperties;
}

function meansAbsent(name: string, branches: JsonSchema[], types: Set<unknown>): boolean {
  const isRequired = branches.some(({ required }) => itemsOf(required).includes(name));
  return !isRequired && types.size > 0 && !types.has('null');
}

function inDeclaredType(value: unknown, types: Set<unknown>): unknown {
  const fits = (reading: unknown): boolean =>
    types.has(typeOf(reading)) || (typeof reading === 'number' && types.has('number'));
  if (!types.size || fits(value)) return value;
  const reading = otherReading(value);
  return reading !== undefined && fits(reading) ? reading : value;
}

function otherReading(value: unknown): unknown {
  // A number is never read as text: 7 may have been meant for "007".
  if (typeof value !== 'string' || findRoundedNumber(value)) return undefined;
  // "1.000" is a thousand in much of the world.
  if (/^\s*-?[1-9]\d{0,2}\.000\s*$/.test(value)) return undefined;
  try {
    const parsed: unknown = cleanJson(JSON.parse(/^(True|False)$/.test(value) ? value.toLowerCase() : value));
    return typeof parsed === 'number' && !Number.isFinite(parsed) ? undefined : parsed;
  } catch {
    return undefined;
  }
}

function typeOf(value: unknown): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'array';
  return Number.isInteger(value) ? 'integer' : typeof value;
}
