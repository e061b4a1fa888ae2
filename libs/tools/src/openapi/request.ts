// Puts a call's arguments into a request, each in its own place and nowhere else.
import type { Arguments } from '#runs';
import type { ToolRequest } from '../http-tool.js';
import { type BodyFormat, writeBody } from './body.js';
import { foldName, type Parameter, PATH_VARIABLE } from './parameters.js';
import { inHeader, inPath, inQuery, joinPairs } from './styles.js';

/** All of an operation's request that is known before the call. */
export interface RequestTemplate {
  method: string;
  /** It may have a path, and a query that every call sends. */
  baseUrl: string;
  path: string;
  headers: Record<string, string>;
  parameters: Parameter[];
  body?: BodyFormat;
}

/** Also between encoded slashes, which some proxies decode before they resolve a path. */
const DOT_SEGMENT = /(^|%2F|%5C)\.\.?($|%2F|%5C|%3B|;)/;

/** Throws, in words for the model, if an argument can't be sent in its place. */
export function buildRequest(template: RequestTemplate, args: Arguments): ToolRequest {
  const given = new Map(Object.entries(args).filter(([, value]) => value !== null));
  const url = new URL(template.baseUrl);
  url.pathname = url.pathname.replace(/\/+$/, '') + writePath(template, given);
  url.search = [url.search.slice(1), writeQuery(template, given, url.searchParams)].filter(Boolean).join('&');
  return {
    method: template.method,
    url: url.href,
    headers: { ...writeHeaders(template, given), ...template.headers },
    body: template.body && args.body !== undefined ? writeBody(template.body, args.body) : undefined,
  };
}

function writePath({ path, parameters }: RequestTemplate, given: Map<string, unknown>): string {
  const writeSegment = (segment: string): string => {
    let lastArgument: string | undefined;
    const written = segment.replace(PATH_VARIABLE, (_, variable: string) => {
      const parameter = parameters.find(({ name, location }) => location === 'path' && name === variable) as Parameter;
      lastArgument = parameter.argument;
      const text = inPath(parameter, given.get(parameter.argument) ?? '');
      if (!text) throw new Error(`${parameter.argument} must not be empty`);
      return text;
    });
    if (lastArgument && DOT_SEGMENT.test(written))
      throw new Error(`${lastArgument} is part of a path, so it must not be "." or "..", alone or between slashes`);
    return written;
  };
  return path.replace(/(?:\{[^{}]+\}|[^/])+/g, writeSegment);
}

function writeQuery({ parameters }: RequestTemplate, given: Map<string, unknown>, fixed: URLSearchParams): string {
  const inThisQuery = parameters.filter(({ location }) => location === 'query');
  const names = new Set([...fixed.keys(), ...inThisQuery.map(({ name }) => name)].map(foldName));
  // "owner[x]" is read as "owner" by many servers.
  const isNamed = (key: string): boolean => names.has(foldName(key)) || names.has(foldName(key.replace(/\[.*/s, '')));

  const pairs = inThisQuery.flatMap((parameter) => {
    const own = inQuery(parameter, given.get(parameter.argument) ?? null);
    // An exploded object's keys become names in the query, where one could pass for a bound parameter.
    const isOwn = (key: string): boolean => key === parameter.name || key.startsWith(`${parameter.name}[`);
    const [stray] = own.find(([key]) => !isOwn(key) && isNamed(key)) ?? [];
    if (stray !== undefined)
      throw new Error(
        `${parameter.argument} must not have the key ${JSON.stringify(stray)}, which is another parameter`,
      );
    return own;
  });
  return joinPairs(pairs);
}

function writeHeaders({ parameters }: RequestTemplate, given: Map<string, unknown>): Record<string, string> {
  const sent = parameters.filter(({ location, argument }) => location === 'header' && given.has(argument));
  return Object.fromEntries(
    sent.map((parameter) => {
      const text = inHeader(parameter, given.get(parameter.argument));
      if (/[^\x20-\x7e]/.test(text))
        throw new Error(`${parameter.argument} is a header, so it must hold only printable ASCII characters`);
      return [parameter.name, text];
    }),
  );
}
