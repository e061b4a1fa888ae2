// `thought` and `grounding` wrap a tool's own arguments: added to the schema that the model sees, and taken off again.
import { cleanJson, findRoundedNumber } from '#core';
import { isObject, type JsonSchema, type ToolSpec } from '#llm';
import type { Arguments, GroundingMode, StepPayloads, ToolErrorCode } from '#runs';
import { findCaseClash } from './schema/case-clash.js';
import { conform, isTextParameter } from './schema/conform.js';
import { offerable } from './schema/offerable.js';
import type { ToolDefinition } from './tool.types.js';

const LABELS = ['user', 'tool_result', 'composed', 'assumed'];
const THOUGHT = { type: 'string', description: 'Why, in a few words.' };
const GROUNDING = {
  type: 'string',
  enum: LABELS,
  description: 'Source of the values. composed: your own wording. assumed: a guessed fact.',
};

/** Which of the two a run asks for. */
export interface Envelope {
  thought: boolean;
  grounding: GroundingMode;
}

export interface ReadCall {
  /** What the `tool_call` step shows. */
  shown: Pick<StepPayloads['tool_call'], 'arguments' | 'raw_arguments' | 'thought' | 'grounding'>;
  /** Why the call may not run, in words that the model can act on. */
  refusal?: { error: ToolErrorCode; result: string };
}

const propertiesOf = (schema: JsonSchema | undefined): JsonSchema => (schema?.properties ?? {}) as JsonSchema;

/** The added parameter's name, which gives way to one of the tool's own. */
function keyFor(name: string, schema: JsonSchema | undefined): string {
  return Object.hasOwn(propertiesOf(schema), name) ? keyFor(`agent_${name}`, schema) : name;
}

function takesAnyName(schema: JsonSchema | undefined): boolean {
  return Boolean(schema?.additionalProperties ?? schema?.patternProperties);
}

function asksGrounding(schema: JsonSchema, mode: GroundingMode): boolean {
  return mode !== 'off' && (takesAnyName(schema) || Object.keys(propertiesOf(schema)).length > 0);
}

type Offered = Pick<ToolDefinition, 'parameters' | 'bind'>;

/** A tool's parameters, less those that the server fills in. */
function modelsParameters({ parameters, bind }: Offered): JsonSchema {
  const schema = offerable(parameters);
  if (!bind) return schema;
  const isFree = (name: string): boolean => !Object.hasOwn(bind, name);
  return {
    ...schema,
    properties: Object.fromEntries(Object.entries(propertiesOf(schema)).filter(([name]) => isFree(name))),
    required: ((schema.required ?? []) as string[]).filter(isFree),
  };
}

export function offerTool(tool: ToolSpec & Offered, envelope: Envelope): ToolSpec {
  const { name, description } = tool;
  const parameters = modelsParameters(tool);
  const thought = envelope.thought ? { [keyFor('thought', parameters)]: THOUGHT } : {};
  const grounding = asksGrounding(parameters, envelope.grounding)
    ? { [keyFor('grounding', parameters)]: GROUNDING }
    : {};
  const required = [...Object.keys(thought), ...((parameters.required ?? []) as string[]), ...Object.keys(grounding)];
  // Ours go first. A model that has written the last required parameter tends to stop, and skip the optional ones.
  const properties = { ...thought, ...grounding, ...propertiesOf(parameters) };
  return { name, description, parameters: { ...parameters, properties, ...(required.length && { required }) } };
}

type Callable = Offered & Pick<ToolDefinition, 'findProblem' | 'withoutNamesakes' | 'isWorkflowsOwn'>;

/** Unwraps and judges a call's arguments. `tool` is undefined if it is unknown or not enabled. */
export function readCall(
  text: string,
  tool: Callable | undefined,
  envelope: Envelope,
  bound: Arguments = {},
): ReadCall {
  const shown = unwrap(text, tool && modelsParameters(tool), envelope);
  if (tool && shown.arguments) {
    const own = conform(shown.arguments, tool.parameters);
    shown.arguments = withBound(tool.withoutNamesakes?.(own) ?? own, conformBound(bound, tool.parameters));
  }
  return { shown, refusal: findRefusal(text, shown, tool, envelope.grounding, bound) };
}

/** Only a value that is spelt the same in its declared type. Otherwise the ids "1e3" and "1000" would be one person. */
function conformBound(bound: Arguments, schema: JsonSchema): Arguments {
  const conformed = conform(bound, schema);
  const exactly = (value: unknown, reading: unknown): unknown =>
    ['string', 'number', 'boolean'].includes(typeof reading) && String(reading) === String(value) ? reading : value;
  const readingOf = (name: string): unknown =>
    bound[name] !== undefined && isTextParameter(name, schema) ? `${bound[name] as string}` : conformed[name];
  return Object.fromEntries(Object.entries(bound).map(([name, value]) => [name, exactly(value, readingOf(name))]));
}

function withBound(args: Arguments, bound: Arguments): Arguments {
  // Some servers read a JSON key in any case.
  const names = Object.keys(bound).map((name) => name.toLowerCase());
  return Object.fromEntries([
    ...Object.entries(args).filter(([name]) => !names.includes(name.toLowerCase())),
    ...Object.entries(bound).filter(([, value]) => value !== undefined),
  ]);
}

function unwrap(text: string, schema: JsonSchema | undefined, envelope: Envelope): ReadCall['shown'] {
  const own = parseObject(text);
  if (!own) return { arguments: null, raw_arguments: text, thought: null, grounding: null };
  // A model may copy one that it was not asked for from its earlier calls. Where any name is allowed, it is the tool's.
  const take = (name: string, wasAsked: boolean): string | null => {
    if (!wasAsked && takesAnyName(schema)) return null;
    const key = keyFor(name, schema);
    const value = own[key];
    delete own[key];
    return typeof value === 'string' ? value : null;
  };
  return {
    arguments: own,
    thought: take('thought', envelope.thought),
    grounding: take('grounding', envelope.grounding !== 'off'),
  };
}

function parseObject(text: string): Arguments | undefined {
  try {
    const value: unknown = cleanJson(JSON.parse(text.trim() || '{}'));
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function findRefusal(
  text: string,
  { arguments: args, grounding }: ReadCall['shown'],
  tool: Callable | undefined,
  mode: GroundingMode,
  bound: Arguments,
): ReadCall['refusal'] {
  const invalid = (problem: string): ReadCall['refusal'] => ({
    error: 'invalid_arguments',
    result: `Invalid arguments, so the tool did not run. ${problem}. Correct them and call it again.`,
  });
  if (!tool)
    return {
      error: 'unknown_tool',
      result: 'There is no such tool in this session. Use only the tools that you were offered.',
    };
  if (Object.values(bound).includes(undefined)) {
    return {
      error: 'failed',
      result:
        'The tool did not run: it needs a detail of a signed-in customer that this user lacks. Do not try it again.',
    };
  }
  if (!args) return invalid('They are not one whole JSON object');
  if (mode !== 'off' && grounding === 'assumed') {
    return {
      error: 'assumed',
      result: 'Refused: this call uses assumed values, so it did not run. Look them up with a tool, or ask the user.',
    };
  }
  const offered = modelsParameters(tool);
  const hasOwnValues = Object.keys(args).length > Object.keys(bound).length;
  if (asksGrounding(offered, mode) && hasOwnValues && !LABELS.includes(grounding ?? '')) {
    return invalid(`${keyFor('grounding', offered)} must be one of ${LABELS.join(', ')}`);
  }
  const rounded = findRoundedNumber(text);
  if (rounded) return invalid(`${rounded.slice(0, 40)} has too many digits for a JSON number, so send it as a string`);
  const problem = tool.findProblem(args) ?? (tool.isWorkflowsOwn ? undefined : findCaseClash(args, tool.parameters));
  return problem === undefined ? undefined : invalid(problem);
}
