import { isObject } from '#core';
import type { ConfigDocument, KeyPath } from './json-document.js';

/** A config that code made: a module's default export, or an object that a host passed. */
export class CodeDocument implements ConfigDocument {
  constructor(
    readonly path: string,
    readonly value: unknown,
    private readonly text?: string,
  ) {}

  /** Follows the keys through the text, as far as they are spelled out in it. A tool in a list goes by its name. */
  lineOf(keys: KeyPath): number | undefined {
    const { text } = this;
    if (text === undefined) return undefined;
    let [offset, value] = [0, this.value];
    for (const key of keys) {
      value = (Object(value) as Record<string | number, unknown>)[key];
      const isNamed = typeof key === 'number' && isObject(value) && typeof value.name === 'string';
      const found = isNamed
        ? search(text, `name:\\s*['"\`]${escaped((value as { name: string }).name)}['"\`]`, 0)
        : search(text, `(?<![\\w-])['"]?${escaped(String(key))}['"]?\\s*[:(]`, offset);
      offset = found ?? offset;
    }
    return text.slice(0, offset).split(/\r\n?|\n/).length;
  }

  sourceOf(): undefined {
    return undefined;
  }
}

function escaped(text: string): string {
  return text.replace(/[^\w]/g, '\\$&');
}

function search(text: string, pattern: string, from: number): number | undefined {
  return Object.assign(new RegExp(pattern, 'g'), { lastIndex: from }).exec(text)?.index;
}
