import { messageOf } from '#core';
import { itemsOf } from '#llm';
import { dereference, type Fields, fieldsOf, textOf } from './references.js';

const METHODS = ['get', 'head', 'post', 'put', 'patch', 'delete', 'options', 'trace'];

export interface Operation {
  /** Its `operationId`, or else its method and the words of its path: `get_orders_id`. */
  id: string;
  /** Such as `GET /orders/{id}`. */
  route: string;
  method: string;
  path: string;
  /** Its own, with the `parameters` and `servers` that it takes from its path. */
  fields: Fields;
}

/** Every operation of a description. `onBrokenPath` hears of a path whose operations can't even be listed. */
export function listOperations(description: Fields, onBrokenPath: (path: string, reason: string) => void): Operation[] {
  return Object.entries(fieldsOf(description.paths)).flatMap(([path, item]) => {
    if (path.startsWith('x-')) return [];
    try {
      return operationsAt(path, dereference(item, description));
    } catch (error) {
      onBrokenPath(path, messageOf(error));
      return [];
    }
  });
}

function operationsAt(path: string, item: Fields): Operation[] {
  return METHODS.filter((key) => item[key]).map((key) => {
    const own = fieldsOf(item[key]);
    const method = key.toUpperCase();
    const parameters = [...itemsOf(item.parameters), ...itemsOf(own.parameters)];
    return {
      id: textOf(own.operationId) || [key, ...(path.match(/[\p{L}\p{N}]+/gu) ?? [])].join('_'),
      route: `${method} ${path}`,
      method,
      path,
      fields: { servers: item.servers, ...own, parameters },
    };
  });
}

/** The first of `servers`, with its variables at their defaults. It may be relative. */
export function firstServer(servers: unknown): string | undefined {
  const { url, variables } = fieldsOf(itemsOf(servers)[0]);
  const address = textOf(url).replace(/\{([^{}]+)\}/g, (placeholder, name: string) => {
    const { default: value } = fieldsOf(fieldsOf(variables)[name]);
    return typeof value === 'string' || typeof value === 'number' ? String(value) : placeholder;
  });
  return address && !address.includes('{') ? address : undefined;
}
