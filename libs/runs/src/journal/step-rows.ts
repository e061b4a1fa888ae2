// A third of a step's bytes would be the names of its fields. So the three steps of every iteration are stored as an
// array: first an object of any further fields, or 0, and then the values of these. Older rows hold plain objects.
import type { Step, StepPayloads, StepType } from '../step.types.js';

/** Part of the storage format: a name may be added at the end of a list, and none may move. */
const FIELDS: { [Type in StepType]?: (keyof StepPayloads[Type])[] } = {
  llm_call: [
    'iteration',
    'model',
    'content',
    'tool_calls',
    'tokens_used',
    'input_tokens',
    'reasoning_tokens',
    'duration_ms',
  ],
  tool_call: ['call_id', 'name', 'arguments', 'thought', 'grounding', 'provenance'],
  tool_result: ['call_id', 'name', 'result', 'error', 'duration_ms', 'outcome'],
};

/** The SQL for the `call_id` in a call's stored `payload`. */
export const STORED_CALL_ID = `coalesce(payload->>'call_id', payload->>1)`;

/** The same for a result's `outcome`. */
export const STORED_OUTCOME = `coalesce(payload->>'outcome', payload->0->>'outcome', payload->>6)`;

/** A step as a query gives it. Within JSON its time is a string. */
export interface StepRow {
  step_type: StepType;
  payload: unknown;
  occurred_at?: Date | string;
}

/** Only the leading fields that are in the listed order lose their names, so a replay has its keys as they were streamed. */
export function storedPayloadOf({ step_type, payload }: Step): unknown {
  const names: string[] | undefined = FIELDS[step_type];
  if (!names) return payload;
  const fields = Object.entries(payload).filter(([, value]) => value !== undefined);
  const firstNamed = fields.findIndex(([name], index) => name !== names[index]);
  const named = firstNamed < 0 ? [] : fields.splice(firstNamed);
  return [named.length ? Object.fromEntries(named) : 0, ...fields.map(([, value]): unknown => value)];
}

export function stepOf(row: StepRow): Step {
  const { step_type, payload, occurred_at } = row;
  const time = occurred_at instanceof Date ? occurred_at.toISOString() : occurred_at;
  if (!Array.isArray(payload)) return { ...row, occurred_at: time } as Step;
  const [named, ...values] = payload as [object, ...unknown[]];
  const names = FIELDS[step_type] as string[];
  const listed = Object.fromEntries(values.map((value, index) => [names[index] as string, value]));
  return { ...row, payload: { ...listed, ...named }, occurred_at: time } as Step;
}
