import type { ToolCall, ToolSpec } from '#llm';
import type { Arguments } from '#runs';
import { readCall } from '#tools';

export const ASK_USER: ToolSpec & { findProblem(args: Arguments): string | undefined } = {
  name: 'ask_user',
  description: 'Ask the user a question, only when no other tool can be called.',
  parameters: { type: 'object', properties: { question: { type: 'string' } }, required: ['question'] },
  findProblem: ({ question }) =>
    typeof question === 'string' && question.trim() ? undefined : 'question must be a text',
};

export function questionIn(call: ToolCall): string | undefined {
  if (call.name !== ASK_USER.name) return undefined;
  const { shown, refusal } = readCall(call.arguments, ASK_USER, { thought: false, grounding: 'off' });
  return refusal ? undefined : (shown.arguments?.question as string);
}

export function withQuestion(call: ToolCall, question: string): ToolCall {
  return { ...call, arguments: JSON.stringify({ ...(JSON.parse(call.arguments) as Arguments), question }) };
}
