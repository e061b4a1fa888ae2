import { cleanJson, isObject } from '#core';
import { itemsOf, type JsonSchema } from '#llm';
import { orNull, plainKeywords } from './keywords.js';
import { type Fields, fieldsOf, targetOf } from './references.js';

/** In some APIs every type leads to every other, and all of them would fill a model's context. */
const MAX_DEFINITIONS_LENGTH = 64_000;
/** A few YAML aliases can stand for billions. */
const MAX_SUBSCHEMAS = 50_000;

const HOLD_ONE = ['items', 'additionalProperties', 'propertyNames', 'contains', 'not', 'if', 'then', 'else'];

/** A schema in JSON Schema 2020-12, with the description's `$ref`s that it uses. */
export interface Converted {
  schema: JsonSchema;
  references: Set<string>;
}

interface Walk {
  references: Set<string>;
  subschemas: number;
}

/** Turns a description's schemas into those of requests. A shared one is converted once, for all operations. */
export class Schemas {
  private readonly definitions = new Map<string, Converted & { length: number }>();
  private readonly names = new Map<string, string>();
  private readonly takenNames = new Set<string>();
  private readonly isVersion30: boolean;

  constructor(private readonly description: Fields) {
    this.isVersion30 = /^3(\.0|$)/.test(String(description.openapi));
  }

  /** A lone `$ref` at the top is replaced by its target, which models read more easily. */
  convert(schema: unknown): Converted {
    const { $ref: reference, ...siblings } = fieldsOf(schema);
    const isLone = typeof reference === 'string' && Object.keys(siblings).length === 0;
    return isLone ? this.definitionOf(reference) : this.convertWhole(schema);
  }

  /** The `$defs` that these schemas need, nearest first. One that is beyond the limit accepts any value. */
  definitionsFor(schemas: Converted[]): Record<string, JsonSchema> {
    const needed = new Set(schemas.flatMap(({ references }) => [...references]));
    const entries: [string, JsonSchema][] = [];
    let room = MAX_DEFINITIONS_LENGTH;
    // A set's loop also visits what is added to it meanwhile.
    for (const reference of needed) {
      const { schema, references, length } = this.definitionOf(reference);
      const fits = length <= room;
      entries.push([this.nameOf(reference), fits ? schema : {}]);
      if (!fits) continue;
      room -= length;
      for (const next of references) needed.add(next);
    }
    return Object.fromEntries(entries);
  }

  /** The properties of a schema and of all that it extends, as the description has them. */
  propertiesOf(schema: unknown): [string, unknown][] {
    return this.partsOf(schema).flatMap(({ properties }) => Object.entries(fieldsOf(properties)));
  }

  /** A schema, and all that it extends by `$ref` or `allOf`. */
  partsOf(schema: unknown): Fields[] {
    const parts = new Set([fieldsOf(schema)]);
    for (const { $ref: reference, allOf } of parts) {
      if (typeof reference === 'string') parts.add(fieldsOf(targetOf(reference, this.description)));
      for (const part of itemsOf(allOf)) parts.add(fieldsOf(part));
    }
    return [...parts];
  }

  private definitionOf(reference: string): Converted & { length: number } {
    let definition = this.definitions.get(reference);
    if (!definition) {
      const converted = this.convertWhole(targetOf(reference, this.description));
      definition = { ...converted, length: JSON.stringify(converted.schema).length };
      this.definitions.set(reference, definition);
    }
    return definition;
  }

  private nameOf(reference: string): string {
    let name = this.names.get(reference);
    if (name) return name;
    const plain = reference.slice(reference.lastIndexOf('/') + 1).replace(/[^\w.-]/g, '_') || 'schema';
    name = plain;
    for (let count = 2; this.takenNames.has(name); count += 1) name = `${plain}_${count}`;
    this.names.set(reference, name);
    this.takenNames.add(name);
    return name;
  }

  private convertWhole(schema: unknown): Converted {
    const walk = { references: new Set<string>(), subschemas: 0 };
    return { schema: cleanJson(this.convertObject(fieldsOf(schema), walk)), references: walk.references };
  }

  /** `readOnly` names what a response has and a request lacks. An `allOf` may declare and require it apart. */
  private convertObject(given: Fields, walk: Walk, readOnly: Set<unknown> = this.readOnlyIn(given)): JsonSchema {
    walk.subschemas += 1;
    if (walk.subschemas > MAX_SUBSCHEMAS) throw new Error(`a schema has over ${MAX_SUBSCHEMAS} parts`);
    const convertInner = (inner: unknown): unknown =>
      typeof inner === 'boolean' ? inner : this.convertObject(fieldsOf(inner), walk);
    const convertNamed = (entries: [string, unknown][]): Fields =>
      Object.fromEntries(entries.map(([name, inner]) => [name, convertInner(inner)]));

    const { $ref: reference } = given;
    const ignoresSiblings = this.isVersion30 && typeof reference === 'string';
    const source = ignoresSiblings ? { description: given.description } : given;
    const schema = plainKeywords(source);
    if (typeof reference === 'string') {
      walk.references.add(reference);
      schema.$ref = `#/$defs/${this.nameOf(reference)}`;
    }

    if (isObject(source.properties))
      schema.properties = convertNamed(Object.entries(source.properties).filter(([name]) => !readOnly.has(name)));
    if (isObject(source.patternProperties))
      schema.patternProperties = convertNamed(Object.entries(source.patternProperties));
    const required = itemsOf(source.required).filter((name) => !readOnly.has(name));
    if (required.length) schema.required = [...new Set(required.map(String))];

    for (const keyword of HOLD_ONE) {
      if (keyword in source) schema[keyword] = convertInner(source[keyword]);
    }
    if (itemsOf(source.prefixItems).length) schema.prefixItems = itemsOf(source.prefixItems).map(convertInner);

    const parts = itemsOf(source.allOf).map((part) => this.convertObject(fieldsOf(part), walk, readOnly));
    // The choices of a real `oneOf` often overlap, and only a discriminator or the server tells them apart.
    for (const choices of [source.anyOf, source.oneOf].map(itemsOf).filter(({ length }) => length)) {
      if (schema.anyOf) parts.push({ anyOf: choices.map(convertInner) });
      else schema.anyOf = choices.map(convertInner);
    }
    if (parts.length) schema.allOf = parts;

    return given.nullable === true ? orNull(schema) : schema;
  }

  private readOnlyIn(schema: Fields): Set<unknown> {
    if (!schema.properties && !schema.required && !schema.allOf) return new Set();
    const isReadOnly = (property: unknown): boolean => this.partsOf(property).some(({ readOnly }) => readOnly === true);
    return new Set(this.propertiesOf(schema).flatMap(([name, property]) => (isReadOnly(property) ? name : [])));
  }
}
