import { z } from 'zod';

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
  // A server that gives both is meant to say the same in each.
  const isOnlyStructured = structuredContent != null && !blocks.some(({ text }) => text);
  return [...(isOnlyStructured ? [JSON.stringify(structuredContent)] : []), ...parts].join('\n') || '[no content]';
}
