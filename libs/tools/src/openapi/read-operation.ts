import { httpUrl, type OpenApiConfig } from '#config';
import { cleanText, shorten } from '#core';
import type { JsonSchema } from '#llm';
import { isJsonType, readBody } from './body.js';
import { firstServer, type Operation } from './operations.js';
import { foldName, readParameters } from './parameters.js';
import { dereference, type Fields, fieldsOf, textOf } from './references.js';
import type { RequestTemplate } from './request.js';
import type { Schemas } from './schemas.js';

/** Some providers take no more than 1,024 characters. */
const DESCRIPTION_TOKENS = 340;

/** What all operations of one description share. */
export interface Api {
  declared: OpenApiConfig;
  description: Fields;
  schemas: Schemas;
  /** The configured address, or else the description's own. */
  baseUrl: string;
}

/** It holds no part of the description that it doesn't need, so that the rest can be freed. */
export interface ReadOperation {
  description: string;
  parameters: JsonSchema;
  template: RequestTemplate;
}

interface Input {
  argument: string;
  schema: unknown;
  description: string;
  isRequired: boolean;
}

/** Throws the reason if the operation can't be a tool. */
export function readOperation(operation: Operation, api: Api): ReadOperation {
  const { method, route, fields } = operation;
  if (method === 'TRACE') throw new Error('TRACE requests are not sent');
  if ('$ref' in fields) throw new Error('the operation is a $ref. Bundle the description into one file');
  const { baseUrl, path } = addressOf(operation, api);
  const { headers } = api.declared;

  const body = readBody(method, dereference(fields.requestBody, api.description), api.schemas);
  const described = readParameters(fields, api.description, {
    path,
    headerNames: Object.keys(headers),
    queryNames: [...baseUrl.searchParams.keys()],
    hasBody: body !== undefined,
  });
  const inputs: Input[] = described.map(({ parameter, ...rest }) => ({ ...parameter, ...rest }));
  if (body) inputs.push({ argument: 'body', ...body });

  const prose = [...new Set([textOf(fields.summary), textOf(fields.description)])].filter(Boolean).join('\n\n');
  return {
    description: shorten(cleanText(prose || route), DESCRIPTION_TOKENS),
    parameters: schemaOf(inputs, api.schemas),
    template: {
      method,
      baseUrl: baseUrl.href,
      path,
      headers: withAccept(headers, fieldsOf(fields.responses)),
      parameters: described.map(({ parameter }) => parameter),
      body: body?.format,
    },
  };
}

function addressOf({ path: written, fields }: Operation, api: Api): { baseUrl: URL; path: string } {
  const ownServer = api.declared.baseUrl ? undefined : firstServer(fields.servers);
  const baseUrl = new URL(ownServer ?? api.baseUrl, api.baseUrl);
  if (!httpUrl.safeParse(baseUrl.href).success) throw new Error('its server is not an HTTP address. Set "baseUrl"');

  // To give one path several operations, real descriptions add a fixed query or a fragment to it.
  const [, path = '', query = ''] = /^\/?([^?#]*)(?:\?([^#]*))?/.exec(written) ?? [];
  if (query.includes('{')) throw new Error('its path has a variable in a query');
  baseUrl.search = [baseUrl.search.slice(1), query].filter(Boolean).join('&');
  return { baseUrl, path: `/${path}` };
}

function schemaOf(inputs: Input[], schemas: Schemas): JsonSchema {
  const converted = inputs.map((input) => ({ ...input, ...schemas.convert(input.schema) }));
  const properties = converted.map(({ argument, schema, description }): [string, JsonSchema] => [
    argument,
    description ? { ...schema, description: cleanText(description) } : schema,
  ]);
  const required = inputs.filter(({ isRequired }) => isRequired).map(({ argument }) => argument);
  const definitions = schemas.definitionsFor(converted);
  return {
    type: 'object',
    properties: Object.fromEntries(properties),
    ...(required.length && { required }),
    additionalProperties: false,
    ...(Object.keys(definitions).length && { $defs: definitions }),
  };
}

/** Asks for JSON where the operation can give it, since a server that has a choice may pick XML. */
function withAccept(headers: Record<string, string>, responses: Fields): Record<string, string> {
  if (Object.keys(headers).map(foldName).includes('accept')) return headers;
  const successes = Object.entries(responses).filter(([status]) => status.startsWith('2'));
  const types = successes.flatMap(([, response]) => Object.keys(fieldsOf(fieldsOf(response).content)));
  const json = types.find(isJsonType);
  return json ? { Accept: json, ...headers } : headers;
}
