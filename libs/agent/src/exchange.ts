import type { Message } from '#llm';
import type { Turn } from '#runs';
import { estimateTokens } from '#text';
import { type Iteration, Trace } from './trace.js';

/** A reply and the result of each of its calls. It is kept or dropped whole, so a request is always valid. */
export interface Round {
  messages: Message[];
  tokens: number;
}

/** A user's message and all that followed until their next one. An answer to `ask_user` continues an exchange. */
export interface Exchange {
  opening: string;
  rounds: Round[];
}

const MESSAGE_OVERHEAD_TOKENS = 8;
const NOT_RUN = 'This call was never run.';
const NOT_ANSWERED = 'The user has not answered yet.';
const NO_REPLY = '(I was stopped before I could reply.)';

export function tokensOf(message: Message): number {
  const rest = message.role === 'assistant' ? estimateTokens(JSON.stringify([message.calls, message.opaque])) : 0;
  return MESSAGE_OVERHEAD_TOKENS + estimateTokens(message.content) + rest;
}

export function roundOf(messages: Message[]): Round {
  return { messages, tokens: messages.reduce((sum, message) => sum + tokensOf(message), 0) };
}

/** Results follow the order of the calls, not of their finishing, so a request is the same whoever builds it. */
export function replayIteration({ content, calls, opaque }: Iteration, answer: string = NOT_ANSWERED): Round {
  return roundOf([
    {
      role: 'assistant',
      content,
      calls: calls.map(({ id, name, arguments: args }) => ({ id, name, arguments: args })),
      opaque,
    },
    ...calls.map(({ id, result, question }): Message => ({
      role: 'tool',
      callId: id,
      content: result?.result ?? (question === undefined ? NOT_RUN : answer),
    })),
  ]);
}

type Opening = Pick<Turn, 'user_message' | 'is_answer'>;

/** The earlier turns as exchanges. The last one is the current run's, to which its rounds are then added. */
export function exchangesOf(history: Turn[], current: Opening): Exchange[] {
  const exchanges: Exchange[] = [];
  let isAnswering = false;
  for (const [index, turn] of history.entries()) {
    if (!isAnswering) exchanges.push({ opening: turn.user_message, rounds: [] });
    const { rounds } = exchanges.at(-1) as Exchange;
    const { iterations } = new Trace(turn.steps);
    const next = history[index + 1] ?? current;
    const ending = turn.steps.at(-1);
    const endsOnReply = iterations.at(-1)?.calls.length === 0;
    isAnswering = next.is_answer && ending?.step_type === 'needs_input' && !endsOnReply;
    for (const iteration of iterations)
      rounds.push(replayIteration(iteration, isAnswering ? next.user_message : undefined));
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
  if (!isAnswering) exchanges.push({ opening: current.user_message, rounds: [] });
  return exchanges;
}
