import { invalidField } from '#core';
import { Field, Satisfies } from '../../http/fields.js';
import { MAX_MESSAGE_LENGTH } from '../native/run.dto.js';

export interface SentMessage {
  role: string;
  content?: unknown;
}

const isMessages = (value: unknown): boolean =>
  Array.isArray(value) && value.every((item) => typeof (Object(item) as { role?: unknown }).role === 'string');

/** A whole conversation, as chat clients send it. */
export function Messages(description: string): PropertyDecorator {
  return Field(
    {
      example: [{ role: 'user', content: 'What is 17 * 23?' }],
      description,
    },
    {
      type: 'array',
      items: {
        type: 'object',
        properties: { role: { type: 'string' }, content: { type: 'string' } },
        required: ['role'],
      },
    },
    Satisfies('messages', isMessages, 'messages must be a list of objects with a role and a content'),
  );
}

export function lastUserMessage(messages: SentMessage[]): string {
  const content = messages.findLast(({ role }) => role === 'user')?.content;
  const texts = (Array.isArray(content) ? content : [{ text: content }]).map(
    (part) => (Object(part) as { text?: unknown }).text,
  );
  const message = texts.every((text) => typeof text === 'string') ? texts.join('\n') : '';
  if (message && [...message].length <= MAX_MESSAGE_LENGTH) return message;
  throw invalidField(
    'messages',
    `messages must have a user message, the last being only text, of 1 to ${MAX_MESSAGE_LENGTH} characters.`,
  );
}
