import { z } from 'zod';
import { parseJson } from '#core';
import type { ChatAnswers } from '#sessions';
import { Messages, type SentMessage } from '../chat/decoder.js';
import { Anything, Field, Satisfies, Text } from '../../http/fields.js';
import { clientId, MOST_ANSWERS, read, reason, sentValue } from '../read-request.js';
import { type Piece, textIn, withinLength } from '../user-content.js';

const List = (description: string): PropertyDecorator =>
  Field(
    { optional: true, nullable: true, example: [], description },
    { type: [Object] },
    Satisfies('list', Array.isArray, '$property must be a list'),
  );

export class AgUiRequestDto {
  static readonly ignoresUnknownFields = true;

  @Text({ max: 255, example: 'my-thread', description: "The client's own id for the chat." }) threadId!: string;
  @Text({
    max: 255,
    example: 'my-run',
    description: "The client's own. The same message under a new one is answered again.",
  })
  runId!: string;
  @Messages('Only the new message and results are read.') messages!: SentMessage[];
  @List('Front-end tools, if the agent accepts them.') tools?: unknown[] | null;
  @List("It reaches the model as the user's words.") context?: unknown[] | null;
  @List('Answers to interrupts, each with the payload `{approved, reason?}`.') resume?: unknown[] | null;
  @Anything("The `context` of the team's functions and tools.") forwardedProps?: unknown;
}

const source = z.discriminatedUnion('type', [
  z.object({ type: z.literal('data'), value: z.string(), mimeType: z.string() }),
  z.object({ type: z.enum(['url', 'file']), value: z.string() }),
]);

const part = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({
    type: z.enum(['image', 'document', 'audio', 'video']),
    source,
    metadata: z.object({ filename: z.string().optional() }).optional().catch(undefined),
  }),
]);

const content = z.preprocess(
  (given) => (typeof given === 'string' ? [{ type: 'text', text: given }] : given),
  z.array(part).max(1000),
);

// A page's tool answers with JSON as a string.
const decision = z.preprocess(
  (given) => (typeof given === 'string' ? parseJson(given) : given),
  z.object(
    { approved: z.boolean(), reason: reason.default(null) },
    'must be {approved, reason?}, or that as JSON in a string',
  ),
);

const resumeEntry = z.discriminatedUnion('status', [
  z.object({
    interruptId: clientId,
    status: z.literal('resolved'),
    payload: decision,
  }),
  z.object({ interruptId: clientId, status: z.literal('cancelled') }),
]);

function toPiece(given: z.output<typeof part>): Piece {
  if (given.type === 'text') return given;
  const { source: file, metadata } = given;
  if (file.type === 'file') return { fileId: file.value };
  return {
    url: file.type === 'data' ? `data:${file.mimeType};base64,${file.value}` : file.value,
    name: metadata?.filename,
  };
}

/** The user's message, if the request ends on one. Pages put system messages of their own anywhere. */
export function messageIn({ messages }: AgUiRequestDto): { id: string; pieces: Piece[] } | undefined {
  const index = messages.findLastIndex(({ role }) => ['user', 'assistant', 'tool'].includes(role));
  if (messages[index]?.role !== 'user') return undefined;
  const message = read(z.object({ id: clientId, content }), messages[index], `messages.${index}`);
  return { id: message.id, pieces: message.content.map(toPiece) };
}

/** An interrupt that is `cancelled` is a no. With a new message it is left alone, since that cancels the run. */
export function answersIn({ messages, resume }: AgUiRequestDto, hasNewMessage: boolean): ChatAnswers {
  const answers: ChatAnswers = { results: new Map(), decisions: new Map() };
  for (const entry of read(z.array(resumeEntry).max(MOST_ANSWERS), resume ?? [], 'resume')) {
    if (entry.status === 'resolved') answers.decisions.set(entry.interruptId, entry.payload);
    else if (!hasNewMessage) answers.decisions.set(entry.interruptId, { approved: false, reason: null });
  }
  const toolMessage = z.object({
    toolCallId: clientId,
    content: sentValue.pipe(content),
    error: z.string().max(10_000).nullish(),
  });
  // A page may keep a result until the user's next message, and put it before that.
  const first = Math.max(
    messages.findLastIndex(({ role }) => role === 'assistant') + 1,
    messages.length - MOST_ANSWERS,
  );
  for (let index = first; index < messages.length; index += 1) {
    if (messages[index]?.role !== 'tool') continue;
    const { toolCallId, content: parts, error } = read(toolMessage, messages[index], `messages.${index}`);
    answers.results.set(toolCallId, error ? { error } : { result: textIn(parts.map(toPiece)) });
  }
  return answers;
}

export function contextIn({ context }: AgUiRequestDto): string | undefined {
  const entries = read(z.array(z.object({ description: z.string(), value: z.string() })), context ?? [], 'context');
  const lines = entries.map(({ description, value }) => `${description}: ${value}`);
  return lines.length
    ? withinLength(['From the page that I am on:', ...lines].join('\n'), 'context', 'context')
    : undefined;
}
