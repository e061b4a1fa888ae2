// Steps as OpenAPI unions by `step_type`. The compiler holds each schema to its payload's type.
import { z } from 'zod';
import {
  OUTCOMES,
  SHOWN_TO_END_USERS,
  STEP_TYPES,
  type StepPayloads,
  type StepType,
  TOOL_ERROR_CODES,
  WAIT_KINDS,
} from '#runs';

const text = z.string();
const count = z.int();
const yes = z.literal(true).optional();
const call = { call_id: text, name: text };
const values = z.record(text, z.unknown());
const policy = { approver: z.enum(['staff', 'user']).optional(), visible: yes, bound: z.array(text).optional() };

const spelling = { text: text.optional() };
const source = z
  .union([
    z.object({ kind: z.literal('user'), run_id: text.optional(), seq: count.optional(), ...spelling }),
    z.object({ kind: z.enum(['tool_result', 'knowledge']), run_id: text, seq: count, ...spelling }),
    z.object({ kind: z.literal('file'), file_id: text, ...spelling }),
    z.object({ kind: z.literal('memory'), memory_id: text, ...spelling }),
    z.object({ kind: z.enum(['system', 'schema']), ...spelling }),
  ])
  .nullable();
const receipt = z.object({ path: text, value: text, source });
const citations = z.array(z.object({ ref: text, document_id: text, title: text, url: text.nullable() })).optional();
const answerReceipts = z.array(z.object({ value: text, start: count, end: count, source })).optional();
const provenance = z.array(receipt);

const PAYLOADS = {
  memory_recall: z.object({ memory_ids: z.array(text) }),
  llm_call: z.object({
    iteration: count,
    model: text,
    content: text,
    tool_calls: z.array(text),
    tokens_used: count,
    input_tokens: count,
    reasoning_tokens: count,
    cached_tokens: count.optional(),
    cache_write_tokens: count.optional(),
    cost_usd: z.number().optional(),
    duration_ms: count,
    truncated: yes,
    withheld: text.optional(),
    unsourced: z.array(text).optional(),
  }),
  llm_retry: z.object({ iteration: count, model: text, code: text, message: text }),
  needs_approval: z.object({ ...call, arguments: values, provenance, ...policy }),
  approval: z.object({
    call_id: text,
    approved: z.boolean(),
    reason: text.nullable(),
    note: text.optional(),
    decided_by: text.optional(),
    decided_as: policy.approver,
  }),
  tool_call: z.object({
    ...call,
    arguments: values.nullable(),
    raw_arguments: text.optional(),
    thought: text.nullable(),
    grounding: text.nullable(),
    client: yes,
    provenance,
    ...policy,
  }),
  waiting: z.object({ ...call, for: z.enum(WAIT_KINDS), run_id: text.optional(), expires_at: text.optional() }),
  tool_result: z.object({
    ...call,
    result: text,
    error: z.enum(TOOL_ERROR_CODES).nullable(),
    outcome: z.enum(OUTCOMES),
    sourced: z.array(text).optional(),
    citations,
    knowledge: text.optional(),
    duration_ms: count,
    run_id: text.optional(),
    tokens_used: count.optional(),
    sent: z.union([z.object({ result: z.unknown() }), z.object({ error: text })]).optional(),
    visible: yes,
  }),
  run_resumed: z.object({ attempt: count }),
  final_answer: z.object({
    content: text,
    output: z.unknown().optional(),
    truncated: yes,
    provenance: answerReceipts,
    citations,
  }),
  needs_input: z.object({ question: text, provenance: answerReceipts }),
  run_failed: z.object({ code: text, message: text }),
  run_cancelled: z.object({}),
} satisfies { [Type in StepType]: z.ZodType<StepPayloads[Type]> };

/** What the end user's view adds to its list, at times. */
const EXTRAS: Partial<Record<StepType, z.ZodRawShape>> = {
  needs_approval: { arguments: values.optional() },
  tool_call: { arguments: values.nullish() },
  tool_result: { result: text.optional() },
  run_failed: { message: text },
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
      .object({ seq: count, step_type: z.literal(type), payload: payloadOf(type), occurred_at: text })
      .meta({ title: type });
  return { oneOf: STEP_TYPES.map((type) => toOpenApi(stepOf(type))) };
}

export function stepSchemas(): Record<string, object> {
  return {
    StepDto: unionOf((type) => PAYLOADS[type]),
    EndUserStep: unionOf(endUserPayload),
    Receipt: toOpenApi(receipt),
  };
}
