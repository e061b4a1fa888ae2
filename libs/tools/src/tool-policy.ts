import type { EndUser } from '#auth';
import { messageOf } from '#errors';
import { isObject, type JsonSchema } from '#llm';
import type { Arguments } from '#runs';
import { compileUnlimited } from './json-schema.js';
import { offerable } from './schema/offerable.js';
import { withTimeLimit } from './time-limit.js';
import type { ToolDefinition } from './tool.types.js';

const ATTRIBUTE = 'end_user.attributes.';

const conditions = new WeakMap<JsonSchema, (args: Arguments) => string | undefined>();

function conditionOf(when: JsonSchema): (args: Arguments) => string | undefined {
  // A check that takes too long counts as a fit, so that the call asks.
  const condition = conditions.get(when) ?? withTimeLimit(when, compileUnlimited(when, 'arguments'), undefined);
  conditions.set(when, condition);
  return condition;
}

export function needsApproval({ approval = false }: ToolDefinition, args: Arguments): boolean {
  return typeof approval === 'boolean' ? approval : conditionOf(approval.when)(args) === undefined;
}

/** The server's value for each bound parameter. It is undefined where this user has none. */
export function boundValues({ bind = {} }: ToolDefinition, endUser: EndUser | undefined): Arguments {
  const attributes = new Map(Object.entries(endUser?.attributes ?? {}));
  const valueOf = (path: string): unknown =>
    path.startsWith(ATTRIBUTE) ? attributes.get(path.slice(ATTRIBUTE.length)) : endUser?.id;
  return Object.fromEntries(Object.entries(bind).map(([parameter, path]) => [parameter, valueOf(path)]));
}

/** What is wrong with a tool's policy. A misspelt binding would leave the real parameter to the model. */
export function findPolicyProblem({
  approval,
  background,
  wait,
  bind = {},
  parameters,
}: ToolDefinition): string | undefined {
  if (background && (wait ? wait.for === 'client' : !approval))
    return 'background is only for a tool that needs approval, has a callback or is an agent';
  const stray = Object.keys(bind).find((name) => {
    const { properties } = offerable(parameters);
    return !isObject(properties) || !Object.hasOwn(properties, name);
  });
  if (stray !== undefined) return `bind names ${JSON.stringify(stray)}, which is not one of its parameters`;
  try {
    if (typeof approval === 'object') conditionOf(approval.when);
    return undefined;
  } catch (error) {
    return `approval.when is not a valid JSON Schema: ${messageOf(error)}`;
  }
}
