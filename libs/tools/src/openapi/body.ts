// An operation's request body: which of its media types we send, and how.
import { randomUUID } from 'node:crypto';
import { isObject } from '#core';
import type { ToolRequest } from '../http-tool.js';
import { type Fields, fieldsOf, textOf } from './references.js';
import type { Schemas } from './schemas.js';
import { asText, inQuery, joinPairs, type Styled } from './styles.js';

const JSON_TYPE = /^[\w.-]+\/([\w.-]+\+)?json\s*(;|$)/i;

export const isJsonType = (mediaType: string): boolean => JSON_TYPE.test(mediaType);

/** The best first. `sentAs` stands for a range of types. */
const FORMATS: { kind: BodyFormat['kind']; pattern: RegExp; sentAs?: string }[] = [
  { kind: 'json', pattern: /^application\/json\s*(;|$)/i },
  { kind: 'json', pattern: JSON_TYPE },
  { kind: 'form', pattern: /^application\/x-www-form-urlencoded/i },
  { kind: 'json', pattern: /^(\*\/\*|application\/\*(\+json)?)$/i, sentAs: 'application/json' },
  { kind: 'multipart', pattern: /^multipart\/form-data/i },
  { kind: 'text', pattern: /^text\/(?!xml)[\w.-]+\s*(;|$)/i },
];

export interface BodyFormat {
  kind: 'json' | 'form' | 'multipart' | 'text';
  mediaType: string;
  /** The fields of a form that have a style of their own. */
  styles: Map<string, Styled>;
}

export interface DescribedBody {
  format: BodyFormat;
  schema: unknown;
  description: string;
  isRequired: boolean;
}

/** Gives nothing if the operation takes no body, and throws if it takes only such as we can't send. */
export function readBody(method: string, requestBody: Fields, schemas: Schemas): DescribedBody | undefined {
  const offered = Object.entries(fieldsOf(requestBody.content));
  const isRequired = requestBody.required === true;
  if (!offered.length) return undefined;
  if (method === 'GET' || method === 'HEAD') {
    if (isRequired) throw new Error(`a ${method} request can't have a body`);
    return undefined;
  }
  for (const { kind, pattern, sentAs } of FORMATS) {
    const [mediaType, content] = offered.find(([type]) => pattern.test(type)) ?? [];
    if (!mediaType) continue;
    const { schema, encoding } = fieldsOf(content);
    if (isFile(schema, schemas)) continue;
    if (kind === 'multipart' && schemas.propertiesOf(schema).some(([, field]) => isFile(field, schemas))) continue;
    return {
      format: { kind, mediaType: sentAs ?? mediaType, styles: stylesIn(fieldsOf(encoding)) },
      schema: kind === 'text' ? { type: 'string' } : (schema ?? (kind === 'json' ? {} : { type: 'object' })),
      description: textOf(requestBody.description),
      isRequired,
    };
  }
  const types = offered.map(([type]) => type).join(', ');
  throw new Error(`its body (${types}) holds a file, or is not JSON, a form or plain text`);
}

function isFile(schema: unknown, schemas: Schemas): boolean {
  const ownAndItems = schemas.partsOf(schema).flatMap((part) => [part, ...schemas.partsOf(part.items)]);
  return ownAndItems.some(
    ({ type, format, contentMediaType, contentEncoding }) =>
      type === 'file' || format === 'binary' || (contentMediaType && !contentEncoding),
  );
}

function stylesIn(encoding: Fields): Map<string, Styled> {
  const styles = new Map<string, Styled>();
  for (const [name, fields] of Object.entries(encoding)) {
    const { style: written, explode, contentType } = fieldsOf(fields);
    const style = textOf(written) || 'form';
    if (written !== undefined || explode !== undefined)
      styles.set(name, { name, style, explode: typeof explode === 'boolean' ? explode : style === 'form' });
    else if (isJsonType(textOf(contentType))) styles.set(name, { name, style: 'json', explode: false });
  }
  return styles;
}

export function writeBody({ kind, mediaType, styles }: BodyFormat, value: unknown): ToolRequest['body'] {
  if (kind === 'json') return { mediaType, text: JSON.stringify(value) };
  if (kind === 'text') return { mediaType, text: asText(value) };
  if (!isObject(value)) throw new Error('body must be an object');
  if (kind === 'multipart') return writeMultipart(value);
  const pairs = Object.entries(value).flatMap(([name, field]) =>
    inQuery(styles.get(name) ?? { name, style: isObject(field) ? 'json' : 'form', explode: true }, field),
  );
  return { mediaType, text: joinPairs(pairs) };
}

function writeMultipart(fields: Fields): ToolRequest['body'] {
  const boundary = randomUUID();
  const writePart = (name: string, value: unknown): string => {
    const disposition = `Content-Disposition: form-data; name="${name.replace(/["\\\r\n]/g, encodeURIComponent)}"`;
    const type = typeof value === 'object' ? ['Content-Type: application/json'] : [];
    return [`--${boundary}`, disposition, ...type, '', asText(value), ''].join('\r\n');
  };
  const parts = Object.entries(fields).flatMap(([name, field]) =>
    [field].flat().flatMap((value) => (value === null ? [] : writePart(name, value))),
  );
  return { mediaType: `multipart/form-data; boundary=${boundary}`, text: `${parts.join('')}--${boundary}--\r\n` };
}
