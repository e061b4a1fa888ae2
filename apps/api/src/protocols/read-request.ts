// The protocols' requests are others' formats, with much in them that we don't use. So each reads only its own part.
import { z } from 'zod';
import { invalidField, isObject } from '#core';
import { asMereText, type ToolSpec } from '#llm';
import { MAX_CONTEXT_BYTES, type RunOptions } from '#runs';
import { holdsUnsafeWhole } from '../waits/wait.dto.js';

const MOST_TOOLS = 64;
const MOST_TOOL_BYTES = 64_000;
const MOST_RESULT_BYTES = 1024 * 1024;

export const MOST_ANSWERS = 128;

export const clientId = z.string().min(1).max(255);
export const reason = z.string().max(2000).nullish();

/** A client tool's result. It has the limits that it has on the native route. */
export const sentValue = z
  .unknown()
  .refine(
    (value) => Buffer.byteLength(JSON.stringify(value ?? null)) <= MOST_RESULT_BYTES,
    'a result may be at most 1 MiB',
  )
  .refine((value) => !holdsUnsafeWhole(value), 'a whole number above 2^53 must be sent as a string');

/** Throws the first problem, under its place in the body. */
export function read<Schema extends z.ZodType>(schema: Schema, value: unknown, field: string): z.output<Schema> {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [{ path, message }] = error.issues as [z.core.$ZodIssue];
  const place = [field, ...path.map(String)].join('.');
  throw invalidField(place, `${place}: ${message}.`);
}

/** A front end puts what it likes there, and would send it again with every message. So nothing is refused. */
export function readContext(given: unknown): RunOptions['context'] {
  const isUsable =
    isObject(given) && Object.keys(given).length > 0 && Buffer.byteLength(JSON.stringify(given)) <= MAX_CONTEXT_BYTES;
  return isUsable ? given : undefined;
}

const toolSchema = z.object({
  name: z.string().regex(/^[\w-]{1,64}$/, 'a name is 1 to 64 letters, digits, "_" or "-"'),
  description: z.string().default(''),
  parameters: z.looseObject({}).nullish(),
});

/** The tools that a page brings. */
export function readClientTools(given: unknown): ToolSpec[] | undefined {
  if (given === undefined || given === null) return undefined;
  const json = JSON.stringify(given);
  if (Buffer.byteLength(json) > MOST_TOOL_BYTES)
    throw invalidField('tools', `tools may take at most ${MOST_TOOL_BYTES} bytes.`);
  const tools = read(z.array(toolSchema).max(MOST_TOOLS), JSON.parse(asMereText(json)), 'tools');
  const specs = tools.map(({ parameters, ...tool }) => ({
    ...tool,
    parameters: { properties: {}, ...parameters, type: 'object' },
  }));
  return [...new Map(specs.map((spec) => [spec.name, spec])).values()];
}
