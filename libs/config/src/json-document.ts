import { isDeepStrictEqual } from 'node:util';
import { findNodeAtLocation, getNodeValue, type Node, type ParseError, parseTree } from 'jsonc-parser';
import { StartError } from '#core';

/** The keys that lead to a value. */
export type KeyPath = (string | number)[];

/** Notes a mistake. The message follows the path at once, so it starts with ": " or " ". It never holds a value. */
export type Report = (keys: KeyPath, message: string) => void;

/** A config, in whichever form it was written. */
export interface ConfigDocument {
  /** The file's path. The config's own paths are relative to its folder. */
  readonly path: string;
  readonly value: unknown;
  /** The line of this key or, if it is missing, of what should hold it. Undefined if there is no text to look in. */
  lineOf(keys: KeyPath): number | undefined;
  /** A value as it was typed, where that is known. */
  sourceOf(keys: KeyPath): string | undefined;
}

/** JSON with comments and trailing commas, which knows where each of its values stands. */
export class JsonDocument implements ConfigDocument {
  readonly value: unknown;
  private readonly root?: Node;

  constructor(
    private readonly text: string,
    readonly path: string,
  ) {
    const errors: ParseError[] = [];
    this.root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (errors[0]) {
      const line = this.lineAt(errors[0].offset);
      throw new StartError(
        `${path} is not valid JSON at line ${line}. Check its commas and brackets, use straight double quotes and plain spaces, and write \\ as \\\\.`,
      );
    }
    if (this.root) this.refuseDuplicates(this.root);
    this.value = this.root ? getNodeValue(this.root) : {};
  }

  lineOf(keys: KeyPath): number {
    const node = this.find(keys);
    if (!node) return keys.length ? this.lineOf(keys.slice(0, -1)) : 1;
    return this.lineAt(node.parent?.type === 'property' ? node.parent.offset : node.offset);
  }

  /** A value as it was typed. As numbers, 1.10 and a 19-digit id would lose digits. */
  sourceOf(keys: KeyPath): string | undefined {
    const node = this.find(keys);
    return node && this.text.slice(node.offset, node.offset + node.length);
  }

  private find(keys: KeyPath): Node | undefined {
    return this.root && findNodeAtLocation(this.root, keys);
  }

  private lineAt(offset: number): number {
    return this.text.slice(0, offset).split(/\r\n?|\n/).length;
  }

  /** A key with two different values would silently lose one. */
  private refuseDuplicates(node: Node): void {
    const seen = new Map<unknown, Node>();
    for (const child of node.children ?? []) {
      const [keyNode, valueNode] = child.children ?? [];
      if (child.type === 'property' && keyNode && valueNode) {
        const key: unknown = keyNode.value;
        const earlier = seen.get(key);
        if (earlier && !isDeepStrictEqual(getNodeValue(earlier), getNodeValue(valueNode))) {
          const line = this.lineAt(child.offset);
          throw new StartError(`${this.path}, line ${line}: ${JSON.stringify(key)} is given twice. Keep one.`);
        }
        seen.set(key, valueNode);
      }
      this.refuseDuplicates(child);
    }
  }
}
