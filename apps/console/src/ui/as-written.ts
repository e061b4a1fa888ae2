// Plugins that keep Markdown from changing what a model said, and that mark places in it.
import type { List, Nodes, Parents, Root, RootContent, Text } from 'mdast';
import { piecesOf } from '../receipts/pieces.js';
import { isInWord, withBackslashes } from './markdown-rules.js';

/** A text to mark, which stands at `start` in the source. */
export interface Mark {
  text: string;
  start: number;
}

/** A line that begins with a larger number is a sentence about it, and no item of a list. */
const LARGEST_ITEM_NUMBER = 99;
const DELIMITER_LENGTHS = { emphasis: 1, strong: 2, delete: 2 };

function showBackslashes(node: RootContent): RootContent[] {
  const texts = Object.entries(node).filter(([, value]) => typeof value === 'string') as [string, string][];
  return [{ ...node, ...Object.fromEntries(texts.map(([key, text]) => [key, withBackslashes(text)])) }];
}

const textNode = (value: string): Text => ({ type: 'text', value });

function rangeOf({ position }: Nodes): [number, number] {
  return [position?.start.offset ?? 0, position?.end.offset ?? 0];
}

/** Replaces each node under `parent`, innermost first. */
function rewrite(parent: Parents, replace: (node: RootContent, parent: Parents) => RootContent[]): void {
  for (const child of parent.children) if ('children' in child) rewrite(child, replace);
  parent.children = parent.children.flatMap((child) => replace(child, parent));
}

/** Gives each item the number that it was written with. False if they are no list's. */
function numberItems(list: List, source: string): boolean {
  return list.children.every((item) => {
    const value = list.ordered ? parseInt(source.slice(...rangeOf(item)), 10) : undefined;
    item.data = { hProperties: { value: value?.toString() } };
    return item.children.length > 0 && (value ?? 0) <= LARGEST_ITEM_NUMBER;
  });
}

export function keepAsWritten(source: string): (tree: Root) => void {
  const verbatim = (node: Nodes): RootContent => ({
    type: 'paragraph',
    position: node.position,
    children: [textNode(source.slice(...rangeOf(node)))],
  });
  const mend = (node: RootContent): RootContent[] => {
    if (node.type === 'definition' || (node.type === 'list' && !numberItems(node, source))) return [verbatim(node)];
    if (node.type !== 'emphasis' && node.type !== 'strong' && node.type !== 'delete') return [node];
    const [start, end] = rangeOf(node);
    if (!isInWord(source.slice(start, end), source[start - 1], source[end])) return [node];
    const delimiter = source.slice(start, start + DELIMITER_LENGTHS[node.type]);
    return [textNode(delimiter), ...node.children, textNode(delimiter)];
  };
  const breakLines = (node: RootContent): RootContent[] => {
    if (node.type !== 'text') return [node];
    const lines = node.value.split(/\r?\n/).map((value) => ({ ...node, value }));
    return lines.flatMap((line, index): RootContent[] => (index ? [{ type: 'break' }, line] : [line]));
  };
  return (tree) => {
    rewrite(tree, showBackslashes);
    rewrite(tree, mend);
    rewrite(tree, breakLines);
  };
}

/** Puts each mark in a `data` element, whose value is the mark's index. */
export function placeMarks(marks: Mark[]): (tree: Root) => void {
  const place = (node: RootContent, parent: Parents): RootContent[] => {
    if (node.type !== 'text' && node.type !== 'inlineCode') return [node];
    // A text that a plugin made has no position of its own.
    const [start, end] = rangeOf(node.position ? node : parent);
    const inside = marks.filter((mark) => mark.start >= start && mark.start < end);
    if (!inside.length) return [node];
    const wanted = [...new Set(inside.map((mark) => mark.text))];
    const children = piecesOf(node.value, wanted).map(({ text, isFound }): Text => {
      if (!isFound) return textNode(text);
      const value = String(marks.indexOf(inside.find((mark) => mark.text === text) as Mark));
      return { ...textNode(text), data: { hName: 'data', hProperties: { value } } };
    });
    return node.type === 'text' ? children : [{ type: 'emphasis', data: { hName: 'code' }, children }];
  };
  return (tree) => rewrite(tree, place);
}
