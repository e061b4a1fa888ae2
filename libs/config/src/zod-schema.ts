import { z } from 'zod';

/** The JSON Schema of what a model must write for a Zod schema. Throws if JSON can't express that. */
export function modelsSchemaOf(schema: z.ZodType): Record<string, unknown> {
  const described = z.toJSONSchema(schema, { io: 'input' });
  delete described.$schema;
  return described;
}
