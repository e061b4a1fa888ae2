// A model's JSON as the team's Zod schemas take it, and what those find, as text.
import { types } from 'node:util';
import { Ajv, type ValidateFunction } from 'ajv';
import { z } from 'zod';
import { modelsSchemaOf, type RevivedType } from '#config';

const MOST_ISSUES_NAMED = 20;
const MARKER = 'revive';
const ISO_TIME = z.union([z.iso.date(), z.iso.datetime({ offset: true, local: true })]);

const REVIVERS: Record<RevivedType, (value: unknown) => unknown> = {
  // Only ISO 8601, and in UTC unless it says otherwise: "03/04" is either of two days.
  date: (value) => {
    const { data: time } = ISO_TIME.safeParse(value);
    return new Date(time === undefined ? NaN : time.replace(/T[\d:.]+$/, '$&Z'));
  },
  bigint: (value) =>
    (typeof value === 'string' || Number.isInteger(value)) && /^-?\d+$/.test(String(value))
      ? BigInt(value as string)
      : value,
};

const revivers = new WeakMap<z.ZodType, ValidateFunction | null>();

/** A copy of a JSON value, with a Date or a BigInt wherever the schema takes one. */
export function revived(schema: z.ZodType, value: unknown): unknown {
  if (!revivers.has(schema)) revivers.set(schema, reviverOf(schema));
  const revive = revivers.get(schema);
  if (!revive) return value;
  const holder = { value: structuredClone(value) };
  revive(holder.value, { parentData: holder, parentDataProperty: 'value' } as never);
  return holder.value;
}

/** Ajv only finds the places, through references and unions. Its verdict is of no use. */
function reviverOf(schema: z.ZodType): ValidateFunction | null {
  const marked = modelsSchemaOf(schema, MARKER);
  if (!JSON.stringify(marked).includes(`"${MARKER}":`)) return null;
  const ajv = new Ajv({ strict: false, logger: false, allErrors: true, validateSchema: false, validateFormats: false });
  // The team's patterns are Zod's to check.
  return ajv
    .removeKeyword('pattern')
    .addKeyword({
      keyword: MARKER,
      modifying: true,
      validate(type: RevivedType, value: unknown, _: unknown, place): boolean {
        if (!types.isDate(value)) place!.parentData[place!.parentDataProperty] = REVIVERS[type](value);
        return true;
      },
    })
    .compile(marked);
}

/** `subject` names the whole value. */
export function describeIssues({ issues }: z.ZodError, subject: string): string {
  const problemIn = (issue: z.core.$ZodIssue): string =>
    issue.code === 'invalid_type' && issue.expected === 'date' ? 'must be a date or a time in ISO 8601' : issue.message;
  return issues
    .slice(0, MOST_ISSUES_NAMED)
    .map((issue) => `${issue.path.join('.') || subject}: ${problemIn(issue)}`)
    .join('; ');
}
