import { z } from 'zod';
import { isObject } from '#core';

/** The values that JSON lacks, as the strings that a model writes for them. */
const AS_STRINGS = {
  date: { type: 'string', format: 'date-time' },
  bigint: { type: 'string', pattern: '^-?[0-9]+$' },
} as const;

export type RevivedType = keyof typeof AS_STRINGS;

/**
 * The JSON Schema of what a model must write for a Zod schema. Throws if JSON can't express that. `marker` is a keyword
 * that says where a string stands for another type.
 */
export function modelsSchemaOf(schema: z.ZodType, marker?: string): Record<string, unknown> {
  const described = z.toJSONSchema(schema, {
    io: 'input',
    // Under that draft, a validator stops at the first branch of a union that fits.
    ...(marker && { target: 'draft-07' }),
    unrepresentable: ({ zodSchema }) => {
      const { type } = zodSchema._zod.def;
      if (type !== 'date' && type !== 'bigint') return 'throw';
      return marker ? { [marker]: type } : AS_STRINGS[type];
    },
    override: ({ jsonSchema }) => {
      // What another branch takes, such as null, must reach it as it is.
      if (marker) jsonSchema.anyOf?.sort((a, b) => Number(marker in a) - Number(marker in b));
    },
  });
  delete described.$schema;
  return described;
}

/** Another library's schema, read as JSON Schema, would let every reply pass. */
export function isOutputSchema(value: unknown): boolean {
  return value instanceof z.ZodType || (isObject(value) && !('~standard' in value) && !('_def' in value));
}
