// A policy reads `quantity`, and a service that ignores case may read `QUANTITY` in its place.
import { isObject, itemsOf, type JsonSchema } from '#llm';
import type { Arguments } from '#runs';
import { branchesOf, itemSchema, propertySchema } from './conform.js';

/** Both ways, so that "ſ" meets "s" too, as it does in Go. */
const fold = (key: string): string => key.toUpperCase().toLowerCase();

/** Names a key that differs only in case from another, given or declared, unless the schema declares both. */
export function findCaseClash(args: Arguments, schema: JsonSchema): string | undefined {
  return new Place([schema], schema).findClash(args);
}

/** What a schema says of one place. It is worked out once, however many values stand there. */
class Place {
  private readonly branches: JsonSchema[];
  private readonly declared: Set<string>;
  private readonly declaredByFold: Map<string, string>;
  /** How many of a list's first items have a schema of their own. */
  private readonly leadingItems: number;
  private readonly inner = new Map<string | number | null, Place>();

  constructor(
    schemas: unknown[],
    private readonly root: JsonSchema,
  ) {
    this.branches = branchesOf(schemas, root);
    this.declared = new Set(this.branches.flatMap(({ properties }) => Object.keys(properties ?? {})));
    this.declaredByFold = new Map([...this.declared].map((key) => [fold(key), key]));
    this.leadingItems = Math.max(
      0,
      ...this.branches.map(({ prefixItems, items }) => itemsOf(prefixItems ?? items).length),
    );
  }

  findClash(value: unknown): string | undefined {
    if (typeof value !== 'object' || value === null) return undefined;
    const own = isObject(value) ? this.findAmong(Object.keys(value)) : undefined;
    if (own) return own;
    for (const [key, inner] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      const clash = typeof inner === 'object' && this.placeOf(key).findClash(inner);
      if (clash) return clash;
    }
    return undefined;
  }

  private findAmong(keys: string[]): string | undefined {
    const seen = new Map<string, string>();
    for (const key of keys.filter((given) => !this.declared.has(given))) {
      const other = this.declaredByFold.get(fold(key)) ?? seen.get(fold(key));
      if (other !== undefined)
        return `The key ${JSON.stringify(key)} differs from ${JSON.stringify(other)} only in case`;
      seen.set(fold(key), key);
    }
    return undefined;
  }

  private placeOf(key: string | number): Place {
    const shared = typeof key === 'number' ? Math.min(key, this.leadingItems) : this.declared.has(key) ? key : null;
    const schemaIn = (branch: JsonSchema): unknown =>
      typeof key === 'number' ? itemSchema(branch, key) : propertySchema(branch, key);
    const place = this.inner.get(shared) ?? new Place(this.branches.map(schemaIn), this.root);
    this.inner.set(shared, place);
    return place;
  }
}
