import { withoutContext } from '../context-block.js';
import { fieldsOf } from '../loose-json.js';
import type { Attempt, Model } from '../model.port.js';
import type { Message, ModelRequest } from '../model.types.js';
import type { ReplyDraft } from '../reply/reply.draft.js';
import { NO_USAGE } from '../usage.js';
import { quoteBestPassage, routeToKnowledge } from './knowledge.js';
import { routeByName } from './named-tool.js';
import { route } from './offline.rules.js';

export const OFFLINE = 'offline';
export const HOW_TO_CONFIGURE =
  'To use a real model, set OPENAI_API_KEY in .env (or OPENAI_BASE_URL and CHAT_MODEL for a local server) and restart.';

const OUTCOME = /^Your call of ([\w-]+) [^\n]* Its result:\n([^]*)/;

const ABOUT = `I am the offline model. I only pass arithmetic, the time, "remember …" and recall to the tools, or call a tool whose name you spell out, as "find order A-1001" does find_order. ${HOW_TO_CONFIGURE}`;

/** Answers when no model is configured. It knows no facts: it calls a tool by rule and reports the result. */
export class OfflineModel implements Model {
  readonly name = OFFLINE;

  write({ request }: Attempt, draft: ReplyDraft): Promise<void> {
    const last = request.messages.at(-1);
    if (last?.role === 'tool') say(report(last.callId, last.content, request.messages), draft);
    else answer(request, draft);
    draft.usage = NO_USAGE;
    draft.ending = 'stop';
    return Promise.resolve();
  }
}

function answer({ messages, tools }: ModelRequest, draft: ReplyDraft): void {
  const message = withoutContext(messages.findLast(({ role }) => role === 'user')?.content ?? '');
  // The outcome of a background call names its tool, which is no reason to call it again.
  const [, called, result = ''] = OUTCOME.exec(message) ?? [];
  if (called) return say(reported(called, result), draft);
  // Any "where is my …" passes for a question to memory, so that rule needs its tool.
  const ruled = route(message);
  const isOffered = tools.some(({ name }) => name === ruled?.tool);
  const found =
    (ruled?.tool === 'search_memory' && !isOffered ? undefined : ruled) ??
    routeByName(message, tools) ??
    routeToKnowledge(message, tools);
  if (!found) return say(ABOUT, draft);
  const tool = tools.find(({ name }) => name === found.tool);
  if (!tool)
    return say(
      `That needs the tool ${found.tool}. Add it to the agent's tools, or the session's tools_enabled.`,
      draft,
    );

  const offered = fieldsOf(tool.parameters.properties);
  const envelope = Object.entries({ thought: found.thought, grounding: 'user' }).filter(([name]) => name in offered);
  const input = { ...Object.fromEntries(envelope), ...found.input };
  const call = draft.startCall();
  for (const word of words(JSON.stringify(input))) draft.addToCall(call, tool.name, word);
}

function report(callId: string, result: string, messages: Message[]): string {
  const calls = messages.flatMap((message) => (message.role === 'assistant' ? message.calls : []));
  return reported(calls.findLast(({ id }) => id === callId)?.name ?? 'that I called', result);
}

/** The server's own results are written for a model, and tell it what to do next. */
const IN_PLAIN_WORDS: [RegExp, (tool: string) => string][] = [
  [/^This call is pending/, (tool) => `I have asked for ${tool}, and will tell you when it is done.`],
  [/^This call was denied/, (tool) => `${tool} was not approved, so nothing was done.`],
  [/^Staff have the conversation/, () => 'I have asked a person to take over. They will reply here.'],
  [/may have acted, so check/, (tool) => `I can't tell whether ${tool} went through.`],
  [
    /^(Refused|Invalid arguments|The (call|tool) did not run|The call was stopped|There is no such tool)/,
    (tool) => `I could not run ${tool}.`,
  ],
];

function reported(tool: string, result: string): string {
  const [, plainly] = IN_PLAIN_WORDS.find(([opening]) => opening.test(result.slice(0, 200))) ?? [];
  if (plainly) return plainly(`"${tool.replace(/_+/g, ' ')}"`);
  const text = quoteBestPassage(result) ?? `The tool ${tool} returned: ${result.trim()}`;
  // A reply that ends in a question would be taken for one to the user.
  return /[?？؟][\s"'”’)*_]*$/.test(text.slice(-20)) ? `${text}\nThat is the whole result.` : text;
}

function say(text: string, draft: ReplyDraft): void {
  for (const word of words(text)) draft.addPlainText(word);
}

function words(text: string): string[] {
  return text.split(/(?<= )/);
}
