import { isDeepStrictEqual } from 'node:util';
import { invalidField } from '#core';
import type { Arguments, StepPayloads } from '#runs';
import { readCall } from './call-envelope.js';
import type { ToolDefinition } from './tool.types.js';

/** No model wrote them, so they have no thought and no label. */
export const NO_ENVELOPE = { thought: false, grounding: 'off' } as const;

/** Checks the arguments that staff put in the place of a call's, and gives them with the bound ones. */
export function checkedEdit(
  tool: ToolDefinition | undefined,
  asked: StepPayloads['needs_approval'],
  edited: Arguments,
): Arguments {
  const bound = Object.fromEntries((asked.bound ?? []).map((name) => [name, asked.arguments[name]]));
  const changed = Object.keys(bound).find((name) => name in edited && !isDeepStrictEqual(edited[name], bound[name]));
  if (changed) throw invalidField('arguments', `arguments can't change ${changed}, which the server fills in.`);
  if (!tool)
    throw invalidField('arguments', `arguments can't be checked, since this server has no tool ${asked.name}.`);
  const { shown, refusal } = readCall(JSON.stringify(edited), tool, NO_ENVELOPE, bound);
  if (!refusal) return shown.arguments!;
  const problem = shown.arguments && tool.findProblem(shown.arguments);
  throw invalidField('arguments', `arguments do not fit the tool: ${problem ?? refusal.result}`);
}
