// Which of an operation's parameters the model may set, and under what names.
import { itemsOf } from '#llm';
import { isJsonType } from './body.js';
import { dereference, type Fields, fieldsOf, textOf } from './references.js';
import type { Styled } from './styles.js';

export const PATH_VARIABLE = /\{([^{}]+)\}/g;

/** In the order in which they get a name that two of them have. The first style of each is its default. */
const STYLES = {
  path: ['simple', 'label', 'matrix'],
  query: ['form', 'spaceDelimited', 'pipeDelimited', 'deepObject'],
  header: ['simple'],
};
type Location = keyof typeof STYLES;

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const RESERVED_HEADERS = [
  // Ours, and those that OpenAPI says to ignore as parameters.
  /^(x-agentcore-.*|idempotency-key|content-type|accept|authorization|cookie)$/,
  // The connection's.
  /^(host|connection|keep-alive|upgrade|expect|te|trailer|content-length|(transfer|content|accept)-encoding|proxy-.*)$/,
  // Those by which a server or a proxy takes another host, path or method.
  /^(forwarded|x-forwarded-.*|x-(original|rewrite)-ur[il]|x-http-method|x-(http-)?method-override)$/,
];

export interface Parameter extends Styled {
  location: Location;
  /** What the model calls it. */
  argument: string;
  isRequired: boolean;
}

export interface DescribedParameter {
  parameter: Parameter;
  schema: unknown;
  description: string;
}

/** What the operator or the description has already settled. */
export interface Settled {
  path: string;
  headerNames: string[];
  queryNames: string[];
  hasBody: boolean;
}

/** Some servers read a name in any case, and "_", "." and "-" alike. */
export const foldName = (name: string): string => name.toLowerCase().replace(/[_. ]/g, '-');

export function readParameters(operation: Fields, description: Fields, settled: Settled): DescribedParameter[] {
  const variables = [...settled.path.matchAll(PATH_VARIABLE)].map(([, name]) => name);
  // A later one replaces an earlier. So a variable that nobody declared is a string.
  const all: Fields[] = [
    ...variables.map((name) => ({ name, in: 'path', schema: { type: 'string' } })),
    ...itemsOf(operation.parameters).map((parameter) => dereference(parameter, description)),
  ];
  const declared = [...new Map(all.map((fields) => [identityOf(fields), fields])).values()];
  for (const fields of declared) assertSendable(fields, settled);

  const free = (Object.keys(STYLES) as Location[]).flatMap((location) =>
    declared.filter((fields) => fields.in === location && isFree(fields, settled)),
  );
  const ownNames = new Set(free.map(({ name }) => name));
  const taken = new Set(settled.hasBody ? ['body'] : []);
  return free.map((fields) => {
    let argument = String(fields.name);
    while (taken.has(argument) || (argument !== fields.name && ownNames.has(argument)))
      argument = `${String(fields.in)}_${argument}`;
    taken.add(argument);
    return describe(fields, argument);
  });
}

function identityOf({ name, in: location }: Fields): string {
  return `${String(location)} ${location === 'header' ? String(name).toLowerCase() : String(name)}`;
}

function assertSendable({ name, in: location, required }: Fields, { headerNames }: Settled): void {
  if (typeof name !== 'string' || !name) throw new Error('a parameter has no name');
  if (location === 'cookie') {
    if (required === true && !headerNames.map(foldName).includes('cookie'))
      throw new Error(`it needs the cookie ${name}. Set a Cookie in "headers"`);
  } else if (!Object.hasOwn(STYLES, String(location))) {
    throw new Error(`the parameter ${name} is not in the path, the query, a header or a cookie`);
  }
  if (location === 'header' && required === true && !HEADER_NAME.test(name))
    throw new Error(`${JSON.stringify(name)} can't be the name of a header`);
}

function isFree(fields: Fields, { path, headerNames, queryNames }: Settled): boolean {
  const name = String(fields.name);
  const folded = foldName(name);
  if (fields.in === 'path') return path.includes(`{${name}}`);
  if (fields.in === 'query') return !queryNames.map(foldName).includes(folded);
  const isReserved = RESERVED_HEADERS.some((reserved) => reserved.test(folded));
  return HEADER_NAME.test(name) && !isReserved && !headerNames.map(foldName).includes(folded);
}

function describe(fields: Fields, argument: string): DescribedParameter {
  const location = fields.in as Location;
  const [mediaType = '', content] = Object.entries(fieldsOf(fields.content))[0] ?? [];
  const styles = STYLES[location];
  const style = isJsonType(mediaType) ? 'json' : (styles.find((known) => known === fields.style) ?? styles[0]);
  return {
    parameter: {
      name: String(fields.name),
      location,
      argument,
      style: style as string,
      explode: typeof fields.explode === 'boolean' ? fields.explode : style === 'form',
      isRequired: location === 'path' || fields.required === true,
    },
    schema: fields.schema ?? fieldsOf(content).schema,
    description: textOf(fields.description),
  };
}
