import type { Hook } from '#agent';
import type { HookedRun } from './hooked-run.js';
import { asksForWording, setsUpWording } from './wording-tasks.js';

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

/** The model asks about its task, which a translation or a quiz question does not. */
const ABOUT_THE_TASK =
  /\bI(['’](ll|d))? need\b|\b(should|shall) I\b|\bdo you mean\b|\b(like|want) me to\b|\b(which|what) (language|text|sentence|topic)\b/i;

/** In a plain session, a reply that only asks is a question, though the model did not call `ask_user`. */
export function plainQuestions({ facts: { run, spec } }: HookedRun): Hook {
  if (run.agent !== null || spec.outputSchema) return {};
  return {
    ending(ending) {
      if (ending.step_type !== 'final_answer' || ending.payload.truncated) return ending;
      const question = ending.payload.content;
      const asks = asksInsteadOfAnswering(question, run.user_message, spec.prompt ?? '');
      return asks ? { step_type: 'needs_input', payload: { question } } : ending;
    },
  };
}

/** Whether a plain reply to `message` asks in place of answering. A case in doubt is an answer. */
export function asksInsteadOfAnswering(reply: string, message: string, systemPrompt: string): boolean {
  if (!onlyAsks(reply)) return false;
  const mayBeTheAnswer = asksForWording(message) || setsUpWording(systemPrompt);
  return !mayBeTheAnswer || ABOUT_THE_TASK.test(reply);
}

/** Any sentence that might be an answer makes the reply one. */
function onlyAsks(reply: string): boolean {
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
