// What a turn's message and results vouch for. The model's own words are never among it.
import { type Arguments, type ToolResult, modelsArguments, type PastCall, type Source, type Step } from '#runs';
import type { SourceText, SourceTurn } from './source-text.js';

/** The results that somebody other than this server wrote. A denial holds a person's reason. */
const WRITTEN_OUTSIDE = [null, 'failed', 'denied'];

export function openingTexts({ id, user_message, outcome, author, brought = [] }: SourceTurn): SourceText[] {
  if (!outcome) return [{ text: user_message, source: { kind: author ? 'staff' : 'user', run_id: id } }, ...brought];
  // The server wrote this run's message, to pass on the result of a background call.
  return pastCallTexts(outcome);
}

/** The result of another run's call, which this run's model is told of. */
export function pastCallTexts(call: PastCall): SourceText[] {
  const { run_id, seq, sent, edited_at } = call;
  const text = seq && outcomeText(call, call.arguments, { kind: sent ? 'user' : 'tool_result', run_id, seq });
  const edits: SourceText[] = edited_at
    ? [{ text: JSON.stringify(call.arguments), source: { kind: 'staff', run_id, seq: edited_at } }]
    : [];
  return text ? [...edits, text] : edits;
}

/** The text of a step, if that can be a source. */
export function resultText({ id, steps }: SourceTurn, position: number): SourceText | undefined {
  const { step_type, payload, seq } = steps[position] as Step;
  if (step_type === 'user_message' && !payload.turned_away)
    return { text: payload.content, source: { kind: 'user', run_id: id, seq } };
  if (step_type === 'approval' && payload.arguments)
    return { text: JSON.stringify(payload.arguments), source: { kind: 'staff', run_id: id, seq } };
  if (step_type !== 'tool_result') return undefined;
  // A search never repeats its query, so a passage also vouches for what was asked.
  if (payload.knowledge && !payload.error)
    return { text: payload.result, source: { kind: 'knowledge', run_id: id, seq }, tool: payload.name };
  const kind = payload.sent ? 'user' : 'tool_result';
  return outcomeText(payload, argumentsBefore(steps, position, payload.call_id), { kind, run_id: id, seq });
}

function outcomeText(
  { name, result, error, sourced, vouches }: ToolResult & { name: string },
  args: Arguments | null,
  source: Source,
): SourceText | undefined {
  if (!WRITTEN_OUTSIDE.includes(error)) return undefined;
  if (vouches === 'figures') return { text: result, source, echoOf: JSON.stringify(args), isOnlyForFigures: true };
  if (vouches === 'system' && !error) return { text: result, source: { kind: 'system' } };
  const tool = error === null ? name : undefined;
  // Another agent's answer is a model's words too, but for the values that had a source there.
  if (sourced) return { text: sourced.join('\n'), source, tool };
  return { text: result, source, tool, echoOf: JSON.stringify(args) };
}

function argumentsBefore(steps: readonly Step[], position: number, callId: string): Arguments | null {
  for (let before = position - 1; before >= 0; before--) {
    const { step_type, payload } = steps[before] as Step;
    if (step_type === 'tool_call' && payload.call_id === callId) return modelsArguments(payload);
  }
  return null;
}

export function mayBeSource({ step_type }: Step): boolean {
  return step_type === 'tool_result' || step_type === 'user_message' || step_type === 'approval';
}

export function resultLengthOf({ step_type, payload }: Step): number {
  return step_type === 'tool_result' ? payload.result.length : 0;
}
