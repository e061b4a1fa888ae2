import type { RunsEndUser, ToolPolicy } from '#config';
import { messageOf, valueAt } from '#core';
import { isObject, type JsonSchema } from '#llm';
import { keysOf, SOURCE_KINDS } from '#provenance';
import type { Arguments } from '#runs';
import { compileUnlimited } from './json-schema.js';
import { offerable } from './schema/offerable.js';
import { withTimeLimit } from './time-limit.js';
import type { ToolDefinition } from './tool.types.js';

const ATTRIBUTE = 'end_user.attributes.';
const PRIVATE = 'end_user.private.';

const conditions = new WeakMap<JsonSchema, (args: Arguments) => string | undefined>();

function conditionOf(when: JsonSchema): (args: Arguments) => string | undefined {
  // A check that takes too long counts as a fit, so that the call asks.
  const condition = conditions.get(when) ?? withTimeLimit(when, compileUnlimited(when, 'arguments'), undefined);
  conditions.set(when, condition);
  return condition;
}

export function withPolicy(tool: ToolDefinition, policy: ToolPolicy): ToolDefinition {
  return { ...tool, ...(policy.bind && tool.whenBinding?.(Object.keys(policy.bind))), ...policy };
}

/** By its declared policy. A function is a hook's to ask. */
export function needsApproval({ approval = false }: ToolDefinition, args: Arguments): boolean {
  return typeof approval === 'object' ? conditionOf(approval.when)(args) === undefined : approval === true;
}

/** The server's value for each bound parameter. It is undefined where this user has none. */
export function boundValues({ bind = {} }: ToolDefinition, endUser: RunsEndUser | undefined): Arguments {
  const valueOf = (path: string): unknown => {
    if (path.startsWith(PRIVATE)) return valueAt(endUser?.private, path.slice(PRIVATE.length)) ?? undefined;
    if (path.startsWith(ATTRIBUTE)) return valueAt(endUser?.attributes, path.slice(ATTRIBUTE.length));
    if (path === 'end_user.tenant') return endUser?.tenant;
    return endUser?.visitor ? undefined : endUser?.id;
  };
  return Object.fromEntries(Object.entries(bind).map(([parameter, path]) => [parameter, valueOf(path)]));
}

/** The parameters that are bound to what is private. Unset if there are none. */
export function privateParameters({ bind = {} }: ToolDefinition): string[] | undefined {
  const names = Object.keys(bind).filter((name) => bind[name]?.startsWith(PRIVATE));
  return names.length ? names : undefined;
}

/** The tools whose results this one's source rules trust. */
export function trustedTools({ sources = {} }: ToolPolicy): string[] {
  return Object.values(sources).flatMap((names) => names.filter((name) => !SOURCE_KINDS.includes(name)));
}

/** What is wrong with a tool's policy. A misspelt binding or source rule would leave the real parameter to the model. */
export function findPolicyProblem({
  approval,
  bind = {},
  sources = {},
  parameters,
  background,
  wait,
  unboundNamesake,
}: ToolDefinition): string | undefined {
  if (unboundNamesake)
    return `bind can't reach the field ${JSON.stringify(unboundNamesake)} deep in its body. Use an HTTP tool or one in code`;
  if (background && wait?.for === 'client') return "background can't be set, since no page would get the call";
  const isParameter = (name: string): boolean => {
    const { properties } = offerable(parameters);
    return isObject(properties) && Object.hasOwn(properties, name);
  };
  const stray = Object.keys(bind).find((name) => !isParameter(name));
  if (stray !== undefined) return `bind names ${JSON.stringify(stray)}, which is not one of its parameters`;
  const strayRule = Object.keys(sources).find((pointer) => !mayHold(offerable(parameters), keysOf(pointer)));
  if (strayRule !== undefined) return `sources names ${JSON.stringify(strayRule)}, which is not in its parameters`;
  try {
    if (typeof approval === 'object') conditionOf(approval.when);
    return undefined;
  } catch (error) {
    return `approval.when is not a valid JSON Schema: ${messageOf(error)}`;
  }
}

/** False if a schema lists its properties, and a key on this path is none of them. */
function mayHold(schema: unknown, keys: string[]): boolean {
  const [key, ...deeper] = keys;
  if (key === undefined || !isObject(schema)) return true;
  const isIndex = /^(?:\*|\d+)$/.test(key);
  if (isObject(schema.items)) return mayHold(schema.items, isIndex ? deeper : keys);
  const { properties, additionalProperties, patternProperties, anyOf, oneOf, allOf } = schema;
  if (key === '*' || !isObject(properties)) return true;
  if (Object.hasOwn(properties, key)) return mayHold(properties[key], deeper);
  return [additionalProperties, patternProperties, anyOf, oneOf, allOf].some(Boolean);
}
