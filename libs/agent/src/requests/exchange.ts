import { estimateTokens } from '#core';
import { asMereText, IMAGE_TOKENS, type Message, withContext } from '#llm';
import { approvalReasonOf, type PastCall, type Turn } from '#runs';
import { type AttachedFiles, presentFiles } from './attachments.js';
import { askAgain, askForSources, correctionFor } from './corrections.js';
import { type ModelsCall, type Iteration, Trace } from '../programs/trace.js';
import { type Occasion, occasionOf, type TurnContexts } from './turn-context.js';

/** A reply and the result of each of its calls. It is kept or dropped whole, so a request is always valid. */
export interface Round {
  messages: Message[];
  tokens: number;
  /** Set if one of its results is the message that the current run answers. */
  isPinned?: boolean;
}

/** A user's message and all that followed until their next one. An answer to `ask_user` continues an exchange. */
export interface Exchange {
  /** The turn that it began with. */
  turn: number;
  opening: string;
  /** The opening's, as data URLs. */
  images?: string[];
  /** The server's own words before the opening, a line each. */
  context: string[];
  rounds: Round[];
  /** Whether rounds were dropped from it. */
  hasGaps?: boolean;
}

/** The user's next message, as the result of `ask_user`. */
interface Answer {
  text: string;
  context: string[];
}

const MESSAGE_OVERHEAD_TOKENS = 8;
const NOT_RUN = 'This call was never run.';
const NOT_ANSWERED = 'The user has not answered yet.';
const NOT_THE_USER =
  'This message is not from the user, who has not seen it. It is the result of a call that was pending. Tell them what it means for them.';
const NO_REPLY = '(I was stopped before I could reply.)';

export function messageTokens(content: string, images: string[] = []): number {
  return MESSAGE_OVERHEAD_TOKENS + estimateTokens(content) + images.length * IMAGE_TOKENS;
}

export function roundOf(messages: Message[]): Round {
  let tokens = 0;
  for (const message of messages) {
    tokens += messageTokens(message.content, message.role === 'user' ? message.images : []);
    if (message.role === 'assistant') tokens += estimateTokens(JSON.stringify([message.calls, message.opaque]));
  }
  return { messages, tokens };
}

/** Results follow the order of the calls, not of their finishing, so a request is the same whoever builds it. */
export function replayIteration(
  { content, calls, opaque, objection, ungrounded, retry }: Iteration,
  answer: Answer = { text: NOT_ANSWERED, context: [] },
): Round {
  const sentBack = ungrounded ? askForSources(ungrounded) : retry && askAgain(retry);
  // A question that was sent back has the reason as its result.
  const correction = objection ? correctionFor(objection) : !calls.length && sentBack;
  const resultOf = (call: ModelsCall): string => {
    const { result, question } = call;
    const given = result?.payload.result ?? (question === undefined ? NOT_RUN : sentBack);
    return given === undefined
      ? withContext(answer.context, asMereText(answer.text))
      : asMereText(withReason(given, approvalReasonOf(call)));
  };
  return roundOf([
    {
      role: 'assistant',
      content,
      calls: calls.map(({ id, name, arguments: args }) => ({ id, name, arguments: args })),
      opaque,
    },
    ...calls.map((call): Message => ({ role: 'tool', callId: call.id, content: resultOf(call) })),
    ...(correction ? [{ role: 'user', content: asMereText(correction) } as const] : []),
  ]);
}

type Opening = Pick<Turn, 'turn' | 'user_message' | 'is_answer' | 'outcome' | 'attachments'>;

/** `notes` are for this run alone. */
export type CurrentTurn = Opening & Occasion & { notes: string[] };

function begin(
  { turn, user_message, outcome, attachments }: Opening,
  context: string[],
  files: AttachedFiles,
): Exchange {
  if (outcome)
    return { turn, opening: asMereText(describeOutcome(outcome)), context: [...context, NOT_THE_USER], rounds: [] };
  const { texts, images } = presentFiles(attachments ?? [], files);
  if (user_message.trim()) texts.unshift(asMereText(user_message));
  // Some providers refuse a message that is only white space.
  return { turn, opening: texts.join('\n\n') || '(blank)', images, context, rounds: [] };
}

/** An answer to `ask_user` is a tool's result, which can't hold an image. So its files follow in a message. */
function withFilesOf({ attachments }: Opening, files: AttachedFiles, { messages }: Round): Round {
  const { texts, images } = presentFiles(attachments ?? [], files);
  return roundOf([...messages, { role: 'user', content: texts.join('\n\n'), images }]);
}

function describeOutcome({ name, arguments: args, error, result, reason }: PastCall): string {
  const call = args ? `${name} with ${JSON.stringify(args)}` : name;
  return `Your call of ${call} has ended${error ? ` as "${error}"` : ''}. Its result:\n${withReason(result, reason)}`;
}

function withReason(result: string, reason: string | undefined): string {
  return reason ? `${result}\n\nThe person who approved this call said: ${reason}` : result;
}

/** The earlier turns as exchanges. The last one is the current run's, to which its rounds are then added. */
export function exchangesOf(
  history: Turn[],
  current: CurrentTurn,
  contexts: TurnContexts,
  files: AttachedFiles,
): Exchange[] {
  const contextOf = (turn: Turn | CurrentTurn): string[] =>
    'steps' in turn ? contexts.next(occasionOf(turn)) : [...contexts.next(turn), ...turn.notes];
  const exchanges: Exchange[] = [];
  let isAnswering = false;
  for (const [index, turn] of history.entries()) {
    if (!isAnswering) exchanges.push(begin(turn, contextOf(turn), files));
    const { rounds } = exchanges.at(-1) as Exchange;
    const { iterations } = new Trace(turn.steps);
    const next = history[index + 1] ?? current;
    const ending = turn.steps.at(-1);
    const last = iterations.at(-1);
    const endsOnReply = last?.calls.length === 0 && !last.objection && !last.ungrounded && !last.retry;
    isAnswering = next.is_answer && ending?.step_type === 'needs_input' && !endsOnReply;
    const answer = isAnswering ? { text: next.user_message, context: contextOf(next) } : undefined;
    for (const iteration of iterations) rounds.push(replayIteration(iteration, answer));
    if (isAnswering && next.attachments?.length) rounds.push(withFilesOf(next, files, rounds.pop() ?? roundOf([])));
    // Some providers refuse a user's message straight after a tool's, or after another of the user's.
    if (!isAnswering && !endsOnReply) {
      rounds.push(
        roundOf([
          {
            role: 'assistant',
            content: ending?.step_type === 'needs_input' ? ending.payload.question : NO_REPLY,
            calls: [],
          },
        ]),
      );
    }
  }
  const answered = isAnswering ? exchanges.at(-1)?.rounds.at(-1) : undefined;
  if (answered) answered.isPinned = true;
  else exchanges.push(begin(current, contextOf(current), files));
  return exchanges;
}
