// Steps as OpenAPI unions by `step_type`.
import { z } from 'zod';
import { PAYLOADS, RECEIPT, SHOWN_TO_END_USERS, type StepType } from '#runs';

/** What the end user's view adds to its list, at times. */
const EXTRAS: Partial<Record<StepType, z.ZodRawShape>> = {
  needs_approval: { arguments: PAYLOADS.needs_approval.shape.arguments.optional() },
  tool_call: { arguments: PAYLOADS.tool_call.shape.arguments.optional() },
  tool_result: { result: z.string().optional() },
  run_failed: { message: z.string() },
};

function endUserPayload(type: StepType): z.ZodObject {
  const shown: readonly string[] = SHOWN_TO_END_USERS[type];
  const listed = Object.entries(PAYLOADS[type].shape).filter(([field]) => shown.includes(field));
  return z.object({ ...Object.fromEntries(listed), ...EXTRAS[type] });
}

function toOpenApi(schema: z.ZodType): object {
  // As input, so that objects stay open to the fields of later releases.
  return z.toJSONSchema(schema, { target: 'openapi-3.0', io: 'input' });
}

function unionOf(payloadOf: (type: StepType) => z.ZodType): object {
  const stepOf = (type: StepType): z.ZodType =>
    z
      .object({ seq: z.int(), step_type: z.literal(type), payload: payloadOf(type), occurred_at: z.string() })
      .meta({ title: type });
  return { oneOf: (Object.keys(PAYLOADS) as StepType[]).map((type) => toOpenApi(stepOf(type))) };
}

export function stepSchemas(): Record<string, object> {
  return {
    StepDto: unionOf((type) => PAYLOADS[type]),
    EndUserStep: unionOf(endUserPayload),
    Receipt: toOpenApi(RECEIPT),
  };
}
