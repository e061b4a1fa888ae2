import { z } from 'zod';
import { isObject } from '#core';
import type { ChatAnswers, ChatMessage } from '#sessions';
import { Messages, type SentMessage } from '../chat/decoder.js';
import { Anything, Choice, QueryWhole, Text } from '../../http/fields.js';
import { clientId, MOST_ANSWERS, read, reason, sentValue } from '../read-request.js';
import type { Piece } from '../user-content.js';

export class AiSdkRequestDto {
  static readonly ignoresUnknownFields = true;

  @Text({ max: 255, example: 'my-chat', description: "The client's own id for the chat." }) id!: string;
  @Messages('`UIMessage`s. Only the new message, results and decisions are read.') messages!: SentMessage[];
  @Choice(['submit-message', 'regenerate-message'], { optional: true }) trigger?: string;
  @Text({ max: 255, optional: true, nullable: true, example: null }) messageId?: string | null;
  @Anything('Client tools by name, if the agent accepts them.') tools?: unknown;
  @Anything("For the team's functions and tools.") context?: unknown;
}

export class HistoryQuery {
  @QueryWhole({ description: 'Only the messages from this `metadata.turn` on.' }) from_turn?: number;
}

const partsSchema = z.array(z.looseObject({ type: z.string() })).max(10_000);
const textPart = z.object({ text: z.string() });
const filePart = z.object({ url: z.string(), filename: z.string().nullish() });

const answerPart = z.discriminatedUnion('state', [
  z.object({ toolCallId: clientId, state: z.literal('output-available'), output: sentValue.optional() }),
  z.object({ toolCallId: clientId, state: z.literal('output-error'), errorText: z.string().max(10_000).default('') }),
  z.object({
    toolCallId: clientId,
    state: z.literal('approval-responded'),
    approval: z.object({ approved: z.boolean(), reason }),
  }),
]);

/** A request carries answers if it ends on the assistant's message, and else is about its last user message. */
export function hasAnswers({ messages, trigger }: AiSdkRequestDto): boolean {
  return trigger !== 'regenerate-message' && messages.at(-1)?.role === 'assistant';
}

export function messageIn({
  messages,
  trigger,
  messageId,
}: AiSdkRequestDto): Pick<ChatMessage, 'id' | 'intent'> & { pieces: Piece[] } {
  const index = messages.findLastIndex(({ role }) => role === 'user');
  const field = index < 0 ? 'messages' : `messages.${index}`;
  const schema = z.object({ id: clientId, parts: partsSchema }, 'there must be a user message');
  const { id, parts } = read(schema, messages[index], field);
  const pieces = parts.flatMap((part, place): Piece[] => {
    if (part.type === 'text') return [read(textPart, part, `${field}.parts.${place}`)];
    if (part.type !== 'file') return [];
    const { url, filename } = read(filePart, part, `${field}.parts.${place}`);
    return [{ url, name: filename ?? undefined }];
  });
  if (trigger === 'regenerate-message') return { id, pieces, intent: 'regenerate' };
  return { id, pieces, intent: messageId === id ? 'edit' : 'send' };
}

/** What the server has sent back is marked `providerExecuted`, so any other output is new. */
export function answersIn({ messages }: AiSdkRequestDto): ChatAnswers {
  const field = `messages.${messages.length - 1}.parts`;
  const parts = read(partsSchema, (messages.at(-1) as { parts?: unknown }).parts, field).filter(
    ({ state, providerExecuted }) =>
      state === 'approval-responded' ||
      (!providerExecuted && (state === 'output-available' || state === 'output-error')),
  );
  const answers: ChatAnswers = { results: new Map(), decisions: new Map() };
  for (const part of read(z.array(answerPart).max(MOST_ANSWERS), parts, field)) {
    if (part.state === 'output-available') answers.results.set(part.toolCallId, { result: part.output ?? null });
    else if (part.state === 'output-error') answers.results.set(part.toolCallId, { error: part.errorText });
    else
      answers.decisions.set(part.toolCallId, {
        approved: part.approval.approved,
        reason: part.approval.reason ?? null,
      });
  }
  return answers;
}

/** Pages send their tools as an object by name. */
export function toolsIn({ tools }: AiSdkRequestDto): unknown {
  return isObject(tools) ? Object.entries(tools).map(([name, tool]) => ({ ...Object(tool), name }) as unknown) : tools;
}
