import { estimateTokens, shorten } from '#core';
import { IMAGE_TOKENS, type Message, withContext, withoutContext } from '#llm';
import { type Exchange, messageTokens, type Round, roundOf } from './exchange.js';

// Trimming changes the start of a request, which providers cache. So it takes more than it must, and is rare.
const TRIM_TO = 0.5;
const IMAGES_SHARE = 0.75;
const STUB_TOKENS = 150;
const SHORTEST_TEXT_TOKENS = 30;

export const contextTokens = (lines: string[]): number => estimateTokens(withContext(lines, ''));

const exchangeTokens = ({ opening, context, images, rounds }: Exchange): number =>
  rounds.reduce((sum, { tokens }) => sum + tokens, messageTokens(opening, images) + contextTokens(context));

export function tokensIn(exchanges: Exchange[]): number {
  return exchanges.reduce((sum, exchange) => sum + exchangeTokens(exchange), 0);
}

/** Trims the exchanges, in place, to `room` tokens. What matters least goes first; the last exchange is the current one. */
export function fit(exchanges: Exchange[], room: number): void {
  let tokens = tokensIn(exchanges);
  if (tokens <= room) return;
  while (exchanges.length > 2 && tokens > room * TRIM_TO) tokens -= exchangeTokens(exchanges.shift() as Exchange);
  if (tokens <= room) return;

  // The exchange just before is what the user is most likely to mean, so its results go before it does.
  const current = exchanges.at(-1) as Exchange;
  const previous = exchanges.at(-2);
  if (previous) {
    previous.rounds = previous.rounds.map(stubResults);
    if (tokensIn(exchanges) > room) exchanges.shift();
  }
  if (tokensIn(exchanges) > room) thinOut(current, room * TRIM_TO);
  if (tokensIn(exchanges) > room) limitImages(current, room * IMAGES_SHARE);
  if (tokensIn(exchanges) > room) shortenAll(current, room);
}

/** Cuts the results of a long run's older rounds, and then drops those rounds, oldest first. */
function thinOut(exchange: Exchange, target: number): void {
  let tokens = exchangeTokens(exchange);
  const isSpare = (round: Round, index: number, all: Round[]): boolean =>
    tokens > target && !round.isPinned && index < all.length - 1;
  exchange.rounds = exchange.rounds.map((round, index, all) => {
    const kept = isSpare(round, index, all) ? stubResults(round) : round;
    tokens -= round.tokens - kept.tokens;
    return kept;
  });
  exchange.rounds = exchange.rounds.filter((round, index, all) => {
    if (!isSpare(round, index, all)) return true;
    tokens -= round.tokens;
    exchange.hasGaps = true;
    return false;
  });
}

/** An image can't be shortened, so those that would leave the words no room go whole. */
function limitImages(exchange: Exchange, room: number): void {
  const { images = [] } = exchange;
  const most = Math.floor(room / IMAGE_TOKENS);
  if (images.length <= most) return;
  exchange.images = images.slice(0, most);
  exchange.context.push(`Only the first ${most} of this message's images are shown, to save space.`);
}

/** The last resort: lowers a cap on every text until all fit, so the longest lose the most. */
function shortenAll(exchange: Exchange, room: number): void {
  const { opening, rounds } = exchange;
  for (let cap = room; exchangeTokens(exchange) > room && cap > SHORTEST_TEXT_TOKENS;) {
    cap = Math.max(SHORTEST_TEXT_TOKENS, cap * 0.8);
    exchange.opening = shorten(opening, cap);
    exchange.rounds = rounds.map((round) => ({
      ...round,
      ...roundOf(round.messages.map((message) => shortenMessage(message, cap))),
    }));
  }
}

function stubResults({ messages }: Round): Round {
  return roundOf(messages.map((message) => (message.role === 'tool' ? shortenMessage(message, STUB_TOKENS) : message)));
}

function shortenMessage(message: Message, cap: number): Message {
  // An answer to a question has the server's block before it, which must not crowd it out.
  const said = message.role === 'tool' ? withoutContext(message.content) : message.content;
  const content = message.content.slice(0, message.content.length - said.length) + shorten(said, cap);
  if (message.role !== 'assistant') return { ...message, content };
  // Half of a call's arguments or of sealed reasoning is unreadable, so those go whole.
  const calls = message.calls.map((call) =>
    estimateTokens(call.arguments) > cap ? { ...call, arguments: '{"truncated":true}' } : call,
  );
  const opaque = estimateTokens(JSON.stringify(message.opaque ?? '')) > cap ? undefined : message.opaque;
  return { role: 'assistant', content, calls, opaque };
}
