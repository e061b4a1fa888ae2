import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { isObject, parseJson } from '#core';

/** Keys under which servers put a plain value. Any other key says something about its value. */
const WRAPPER_KEYS = ['result', 'content'];

const optionalText = z.string().optional().catch(undefined);
const body = z.object({ text: optionalText, uri: optionalText, mimeType: optionalText });

// Looser than the SDK's, so that a kind of content from a later protocol doesn't cost the rest of a result.
export const callResultSchema = z.object({
  content: z.array(body.extend({ type: z.string(), name: optionalText, resource: body.optional() })).nullish(),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().nullish(),
});

export type CallResult = z.output<typeof callResultSchema>;

/** A result as text. What is not text is named, so that the model knows that there was something. */
export function textOf({ content, structuredContent }: CallResult): string {
  const blocks = content ?? [];
  const parts = blocks.map(({ type, name, resource, ...own }) => {
    const { text, uri, mimeType } = resource ?? own;
    if (text !== undefined) return text;
    const about = [name, uri, mimeType].filter(Boolean).join(', ');
    return type === 'resource_link' ? `[link: ${about}]` : `[${type} left out${about && `: ${about}`}]`;
  });
  const isNew = structuredContent != null && !isAlreadySaid(structuredContent, parts);
  return [...parts, ...(isNew ? [JSON.stringify(structuredContent)] : [])].join('\n') || '[no content]';
}

/** Servers repeat the data as text. Some wrap a plain value, and give each item of a list as a text of its own. */
function isAlreadySaid(data: unknown, texts: string[]): boolean {
  const [field, ...others] = isObject(data) ? Object.entries(data) : [];
  const isWrapper = field && !others.length && WRAPPER_KEYS.includes(field[0]);
  const values = isWrapper ? [data, field[1]] : [data];
  const isListOfTexts = (value: unknown): boolean =>
    Array.isArray(value) &&
    texts.length > 0 &&
    value.length === texts.length &&
    texts.every((text, index) => says(text, value[index]));
  return values.some((value) => texts.some((text) => says(text, value)) || isListOfTexts(value));
}

function says(text: string, value: unknown): boolean {
  return text === value || (value !== undefined && isDeepStrictEqual(parseJson(text), value));
}
