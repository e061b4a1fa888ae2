import { Ajv, type ErrorObject, type Options } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { messageOf, StartError } from '#core';
import type { JsonSchema } from '#llm';
import { TOO_SLOW, withTimeLimit } from './time-limit.js';

// Not strict: JSON Schema allows keywords and formats that a validator doesn't know.
// But 1e999 is no number: it is read as Infinity, and would be written as null.
const OPTIONS: Options = { strict: false, strictNumbers: true, logger: false, ownProperties: true };

/** They judge schemas. Each compiles its draft's own schema first, which takes far longer than any tool's. */
const judges = new Map<unknown, Ajv | Ajv2020>();

/** Gives a check that says what is wrong with a value, called `subject`. Throws if the schema itself is invalid. */
export function compileSchema(schema: JsonSchema, subject: string): (value: unknown) => string | undefined {
  return withTimeLimit(schema, compileUnlimited(schema, subject), TOO_SLOW);
}

/** The same, for a caller that has its own way to stop a slow check. */
export function compileUnlimited(
  { $schema, ...schema }: JsonSchema,
  subject: string,
): (value: unknown) => string | undefined {
  const Draft = typeof $schema === 'string' && $schema.includes('draft-0') ? Ajv : Ajv2020;
  const judge = judges.get(Draft) ?? new Draft(OPTIONS);
  judges.set(Draft, judge);
  void judge.validateSchema(schema, true);
  // One of its own, so that no schema's "$id" meets another's. It knows the drafts only if the schema refers to one.
  const ajv = new Draft({
    ...OPTIONS,
    validateSchema: false,
    meta: JSON.stringify(schema).includes('json-schema.org'),
  });
  // Ajv's own "$async" would make every value pass.
  const validate = formats.default(ajv).compile({ ...schema, $async: false });
  return (value) =>
    validate(value) ? undefined : validate.errors?.map((error) => describe(error, subject)).join('; ');
}

function describe({ instancePath, message, params }: ErrorObject, subject: string): string {
  const detail: unknown = params.additionalProperty ?? params.allowedValues;
  return `${instancePath.slice(1) || subject} ${message}${detail === undefined ? '' : `: ${JSON.stringify(detail)}`}`;
}

/** Where something stands in the config, as the start of an error message. Finding its line reads the whole file. */
export type Place = () => string;

/** For a tool of the config file. */
export function compileParameters(parameters: JsonSchema, place: Place): (value: unknown) => string | undefined {
  try {
    return compileSchema(parameters, 'arguments');
  } catch (error) {
    throw new StartError(`${place()} is not a valid JSON Schema: ${messageOf(error)}.`);
  }
}
