import { estimateTokens } from '#core';
import { asMereText, IMAGE_TOKENS, type Message, withContext } from '#llm';
import {
  approvalReasonOf,
  type Arguments,
  editedArguments,
  isUnanswered,
  type PastCall,
  replyOf,
  type Step,
  type Turn,
} from '#runs';
import { type AttachedFiles, presentFiles } from './attachments.js';
import { askAgain, askForSources, correctionFor } from './corrections.js';
import { type ModelsCall, type Iteration, Trace } from '../programs/trace.js';
import { type Occasion, occasionOf, type TurnContexts } from './turn-context.js';

/** A reply and the result of each of its calls. It is kept or dropped whole, so a request is always valid. */
export interface Round {
  messages: Message[];
  tokens: number;
  /** Set if it holds a message that the current run answers. */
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
const NOT_YET = '(I had not replied yet.)';
const LEFT_TO_STAFF = '(I left this to staff.)';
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
  { content, calls, opaque, objection, ungrounded, retry, followedBy }: Iteration,
  answer: Answer = { text: NOT_ANSWERED, context: [] },
): Round {
  const sentBack = ungrounded ? askForSources(ungrounded) : retry && askAgain(retry);
  // A question that was sent back has the reason as its result.
  const correction = objection ? correctionFor(objection) : !calls.length && sentBack;
  const resultOf = (call: ModelsCall): string => {
    const { result, question } = call;
    const given = result?.payload.result ?? (question === undefined ? NOT_RUN : sentBack);
    return given === undefined
      ? followedBy.length
        ? NOT_ANSWERED
        : withContext(answer.context, asMereText(answer.text))
      : asMereText(withApproval(given, approvalReasonOf(call), editedArguments(call)));
  };
  const messages: Message[] = [
    {
      role: 'assistant',
      content,
      calls: calls.map(({ id, name, arguments: args }) => ({ id, name, arguments: args })),
      opaque,
    },
    ...calls.map((call): Message => ({ role: 'tool', callId: call.id, content: resultOf(call) })),
    ...(correction ? [{ role: 'user', content: asMereText(correction) } as const] : []),
  ];
  return withJoined(messages, followedBy);
}

/** Adds the messages that joined a run after these. Some providers refuse two of the user's in a row. */
export function withJoined(before: Message[], joined: readonly string[]): Round {
  const messages = [...before];
  for (const text of joined) {
    if ((messages.at(-1)?.role ?? 'user') === 'user') messages.push({ role: 'assistant', content: NOT_YET, calls: [] });
    messages.push({ role: 'user', content: asMereText(text) });
  }
  return { ...roundOf(messages), isPinned: joined.length > 0 };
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

function describeOutcome({ name, arguments: args, error, result, reason, edited_at }: PastCall): string {
  const call = args ? `${name} with ${JSON.stringify(args)}` : name;
  return `Your call of ${call} has ended${error ? ` as "${error}"` : ''}. Its result:\n${withApproval(result, reason, edited_at ? args : undefined)}`;
}

function withApproval(result: string, reason: string | undefined, edited?: Arguments | null): string {
  const notes = [
    edited && `Staff changed this call's arguments before they approved it, to: ${JSON.stringify(edited)}`,
    reason && `The person who approved this call said: ${reason}`,
  ];
  return [result, ...notes.filter(Boolean)].join('\n\n');
}

/** On the agent's side of the conversation, where no user can write. It joins a reply that stands just before it. */
function addStaffsReply(rounds: Round[], { author, user_message, attachments }: Turn, files: AttachedFiles): void {
  const heading = `[Written to the user by ${author?.name ?? 'a person'} of our staff, and not by me:]`;
  const content = [heading, asMereText(user_message), ...presentFiles(attachments ?? [], files).texts].join('\n');
  const before = rounds.at(-1)?.messages ?? [];
  const last = before.at(-1);
  if (last?.role !== 'assistant') rounds.push(roundOf([{ role: 'assistant', content, calls: [] }]));
  else rounds.splice(-1, 1, roundOf(before.with(-1, { ...last, content: `${last.content}\n\n${content}` })));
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
    if (turn.author) {
      if (!exchanges.length) exchanges.push(begin({ ...turn, user_message: '', attachments: [] }, [], files));
      addStaffsReply((exchanges.at(-1) as Exchange).rounds, turn, files);
      continue;
    }
    if (!isAnswering) exchanges.push(begin(turn, contextOf(turn), files));
    const { rounds } = exchanges.at(-1) as Exchange;
    const { iterations, earlyMessages } = new Trace(turn.steps);
    if (earlyMessages.length) rounds.push(withJoined([], earlyMessages));
    const next = history[index + 1] ?? current;
    const ending = turn.steps.at(-1);
    const last = iterations.at(-1);
    const endsOnReply =
      last?.calls.length === 0 && !last.objection && !last.ungrounded && !last.retry && !last.followedBy.length;
    isAnswering = next.is_answer && ending?.step_type === 'needs_input' && !endsOnReply;
    const answer = isAnswering ? { text: next.user_message, context: contextOf(next) } : undefined;
    for (const iteration of iterations) rounds.push(replayIteration(iteration, answer));
    if (isAnswering && next.attachments?.length) rounds.push(withFilesOf(next, files, rounds.pop() ?? roundOf([])));
    // Some providers refuse a user's message straight after a tool's, or after another of the user's.
    const isLeftToStaff = isUnanswered(ending) && history[index + 1]?.author;
    if (!isAnswering && !endsOnReply && !isLeftToStaff)
      rounds.push(roundOf([{ role: 'assistant', content: closingWordsOf(ending), calls: [] }]));
  }
  const answered = isAnswering ? exchanges.at(-1)?.rounds.at(-1) : undefined;
  if (answered) answered.isPinned = true;
  else exchanges.push(begin(current, contextOf(current), files));
  return exchanges;
}

function closingWordsOf(ending: Step | undefined): string {
  return replyOf(ending) ?? (isUnanswered(ending) ? LEFT_TO_STAFF : NO_REPLY);
}
