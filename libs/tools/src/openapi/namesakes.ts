// An operation may have one name in its path, its query, its headers and its body, and its service may read any of them.
import { isObject } from '#core';
import { itemsOf, type JsonSchema, resolveReference } from '#llm';
import type { Arguments } from '#runs';
import { branchesOf, conform } from '../schema/conform.js';
import { foldName, type Parameter } from './parameters.js';

/** The other places of an operation's bound parameters, which the server fills in too. */
export class Namesakes {
  /** The operation's parameters without those places. */
  readonly schema: JsonSchema;
  /** A namesake deep in the body. It may stand for something else, so it can be neither filled in nor trusted. */
  readonly nested?: string;
  /** The bound argument of each name, as `keyOf` spells it. */
  private readonly bound: Map<string, string>;
  /** Each argument that is such a place, with the bound one. */
  private readonly inParameters: Map<string, string>;
  /** The same for the fields that the body declares. */
  private readonly inBody = new Map<string, string>();

  constructor(
    boundArguments: string[],
    parameters: Parameter[],
    private readonly whole: JsonSchema,
  ) {
    const isBound = ({ argument }: Parameter): boolean => boundArguments.includes(argument);
    this.bound = new Map(parameters.filter(isBound).map(({ name, argument }) => [keyOf(name), argument]));
    const namesakes = parameters.filter((parameter) => !isBound(parameter) && this.bound.has(keyOf(parameter.name)));
    this.inParameters = new Map(namesakes.map(({ name, argument }) => [argument, this.bound.get(keyOf(name))!]));
    const schema = withoutProperties(whole, (name) => this.inParameters.has(name));
    const properties = schema.properties as JsonSchema;
    if (isObject(properties.body)) properties.body = this.narrowBody(properties.body, []);
    this.schema = schema;
    this.nested = this.findNested(properties.body);
  }

  /** Also the fields that the body does not declare, which a service may read all the same. */
  removeFrom(args: Arguments): Arguments {
    const kept = Object.fromEntries(Object.entries(args).filter(([name]) => !this.inParameters.has(name)));
    const isFree = ([name]: [string, unknown]): boolean => !this.bound.has(keyOf(name));
    return withBody(kept, (fields) => Object.fromEntries(Object.entries(fields).filter(isFree)));
  }

  fillIn(args: Arguments): Arguments {
    const valuesOf = (places: Map<string, string>): Arguments =>
      Object.fromEntries([...places].map(([place, argument]) => [place, args[argument]]));
    const filled = withBody({ ...args, ...valuesOf(this.inParameters) }, (fields) => ({
      ...fields,
      ...valuesOf(this.inBody),
    }));
    // Another place may take a number. But "1e3" and "1000" are two people.
    const areExact = [...this.bound.values()].every((argument) => String(Number(args[argument])) === args[argument]);
    return areExact ? conform(filled, this.whole) : filled;
  }

  private findNested(body: unknown): string | undefined {
    const schemas = new Set(branchesOf([body], this.whole));
    // A set's loop also visits what is added to it meanwhile.
    for (const { properties, items } of schemas) {
      const fields = isObject(properties) ? properties : {};
      // Nearly every object has an id of its own.
      const found = Object.keys(fields).find((name) => keyOf(name) !== 'id' && this.bound.has(keyOf(name)));
      if (found) return found;
      for (const inner of branchesOf([...Object.values(fields), items], this.whole)) schemas.add(inner);
    }
    return undefined;
  }

  /** `above` are the schemas that led here, since one may refer to itself. */
  private narrowBody(schema: JsonSchema, above: JsonSchema[]): JsonSchema {
    if (above.includes(schema)) return schema;
    const narrow = (inner: unknown): unknown => (isObject(inner) ? this.narrowBody(inner, [...above, schema]) : inner);
    for (const name of Object.keys(schema.properties ?? {})) {
      if (this.bound.has(keyOf(name))) this.inBody.set(name, this.bound.get(keyOf(name))!);
    }
    const { $ref, ...narrowed } = withoutProperties(schema, (name) => this.bound.has(keyOf(name)));
    if ($ref) narrowed.allOf = [...itemsOf(narrowed.allOf), resolveReference($ref, this.whole)];
    for (const keyword of ['allOf', 'anyOf'])
      if (narrowed[keyword]) narrowed[keyword] = itemsOf(narrowed[keyword]).map(narrow);
    if (narrowed.items) narrowed.items = narrow(narrowed.items);
    return narrowed;
  }
}

/** The same for `customer_id`, `customerId` and `Customer-Id`. */
function keyOf(name: string): string {
  return foldName(name).replaceAll('-', '');
}

function withoutProperties(schema: JsonSchema, isLeftOut: (name: string) => boolean): JsonSchema {
  const { properties, required } = schema;
  const kept = Object.entries(properties ?? {}).filter(([name]) => !isLeftOut(name));
  return {
    ...schema,
    ...(isObject(properties) && { properties: Object.fromEntries(kept) }),
    ...(Array.isArray(required) && { required: (required as string[]).filter((name) => !isLeftOut(name)) }),
  };
}

/** Changes the body, or each item of a body that is a list. */
function withBody(args: Arguments, change: (fields: Arguments) => Arguments): Arguments {
  const changed = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(changed) : isObject(value) ? change(value) : value;
  return args.body === undefined ? args : { ...args, body: changed(args.body) };
}
