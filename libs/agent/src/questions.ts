import type { ToolCall, ToolSpec } from '#llm';
import type { Arguments } from '#runs';
import { readCall } from '#tools';

export const ASK_USER: ToolSpec & { findProblem(args: Arguments): string | undefined } = {
  name: 'ask_user',
  description: 'Ask the user for something that you need and cannot look up. Their answer comes back as the result.',
  parameters: { type: 'object', properties: { question: { type: 'string' } }, required: ['question'] },
  findProblem: ({ question }) =>
    typeof question === 'string' && question.trim() ? undefined : 'question must be a text',
};

export function questionIn(call: ToolCall): string | undefined {
  if (call.name !== ASK_USER.name) return undefined;
  const { shown, refusal } = readCall(call.arguments, ASK_USER, 'off');
  return refusal ? undefined : (shown.arguments?.question as string);
}

const LONGEST_QUESTION = 600;
const QUESTION = /[?？؟]["'”’)*_]*$/;
const REQUEST = /^(please|kindly) (tell|give|provide|specify|share|clarify|confirm|send)\b/i;
const OFFER =
  /\b(anything|something|what) else\b|\b(can|may|could) I (help|assist|do for)\b|\bhow are you\b|\bon your mind\b|\b(other|more|further) questions\b/i;
const LEAD_IN = new RegExp(
  [
    /^(sure|ok(ay)?|of course|certainly|sorry|hi|hello|no problem|I can (help with|do) that)[.!]$/,
    /\b(I|we)('ll|'d| will| would| just| still| first)* need\b/,
    /\b(happy|glad) to\b|\bnot sure\b|\b(unclear|ambiguous)\b|\byou (didn't|haven't|did not|have not) (say|said|mention|tell|told|specif)/,
    /^(to|before I|once I) .*\b(need|know|tell)\b|\bfor example\b/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);

/** Whether a plain reply asks in place of answering. Any sentence that might be an answer makes it one. */
export function asksInsteadOfAnswering(reply: string): boolean {
  if (reply.length > LONGEST_QUESTION) return false;
  const sentences = reply
    .replaceAll('’', "'")
    .split(/(?<=[.!?؟])\s+|(?<=[。？！])|\n+/)
    .map((part) => part.trim())
    .filter(Boolean);
  const asks = (sentence: string): boolean => QUESTION.test(sentence) || REQUEST.test(sentence);
  const first = sentences.findIndex(asks);
  const isChoice = (sentence: string, index: number): boolean => index > first && /^[-*•] /.test(sentence);
  return (
    first >= 0 &&
    !OFFER.test(reply) &&
    sentences.every((sentence, index) => asks(sentence) || LEAD_IN.test(sentence) || isChoice(sentence, index))
  );
}
