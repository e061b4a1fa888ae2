// What a Markdown page shows, in its author's own spelling. Rendering it would lose such text as "List<String>".
import { type Element, isTag, type ParentNode } from 'domhandler';
import { parseDocument } from 'htmlparser2';
import MarkdownIt from 'markdown-it';
import { readHtml } from '../formats/html/html.js';
import { Styles } from '../formats/html/styles.js';

interface Edit {
  start: number;
  end: number;
  text: string;
}

const parser = new MarkdownIt('commonmark').disable('inline');

const COMMENTS = [
  /<!--[^]*?(?:-->|(?![^]))/,
  /<\?php[^]*?\?>/,
  /(?<![\w/])\{\s?\/\*(?:(?!\*\/)[^])*\*\/\s?\}/,
  /\{%-? *comment *-?%\}[^]*?\{%-? *endcomment *-?%\}/,
  // A link that leads nowhere, as in "[//]: # (a note)".
  /^[->* ]{0,9}\[[^\]\n]{1,99}\]: *(?:#|<>)(?:[ \t]+\([^()]*\)|[ \t].*)?$/,
].map(({ source }) => source);
const COMMENT = new RegExp(COMMENTS.join('|'), 'gm');
const COMMENT_OR_LITERAL = /(<!--[^]*?(?:-->|$))|\\.|(?<!`)(`+)(?!`).*?(?<!`)\2(?!`)/g;
/** All that follows one of these is its text, up to its end. */
const RAW_TEXT_TAG = /<(script|style|title|textarea|iframe|xmp|noembed|noframes|plaintext)\b/gi;

/** The page without its comments and hidden elements, and with its HTML tables and headings as Markdown. */
export function shownIn(page: string): string {
  const markup = withUnclosedMasked(withCodeMasked(page));
  const comments = [...markup.matchAll(COMMENT)].map(({ 0: text, index }) => removal(page, index, index + text.length));
  const uncommented = edited(page, comments);
  const document = parseDocument(edited(markup, comments), { withStartIndices: true, withEndIndices: true });
  return edited(uncommented, [...elementEdits(document, uncommented, new Styles(document))]);
}

/** Every character keeps its place. */
function withCodeMasked(page: string): string {
  const lines = page.split('\n');
  const mask = (text: string): string => text.replace(/[^\n]/g, '_');
  const maskLiterals = (text: string): string =>
    text.replace(COMMENT_OR_LITERAL, (found, comment?: string) => comment ?? mask(found));
  for (const { type, map } of parser.parse(page, {})) {
    if (!map || !['fence', 'code_block', 'inline'].includes(type)) continue;
    const block = lines.slice(...map).join('\n');
    const masked = type === 'inline' ? maskLiterals(block) : mask(block);
    for (const [index, line] of masked.split('\n').entries()) lines[map[0] + index] = line;
  }
  return lines.join('\n');
}

/** What is never closed may be a word, as in "add a <script> tag". A comment that begins a line hides all the rest. */
function withUnclosedMasked(markup: string): string {
  const lastEnds = new Map(
    [...markup.matchAll(/<\/(\w+)/g)].map(({ 1: name = '', index }) => [name.toLowerCase(), index]),
  );
  const lastCommentEnd = markup.lastIndexOf('-->');
  return markup
    .replace(RAW_TEXT_TAG, (tag, name: string, at: number) =>
      at < (lastEnds.get(name.toLowerCase()) ?? 0) ? tag : `_${name}`,
    )
    .replace(/(?<!^ {0,3})<!--/gm, (start, at: number) => (at < lastCommentEnd ? start : '____'));
}

function* elementEdits(parent: ParentNode, page: string, styles: Styles): Generator<Edit> {
  for (const element of parent.children.filter(isTag)) {
    const [start, end] = [element.startIndex ?? 0, (element.endIndex ?? 0) + 1];
    const isClosed = closes(element, page, end);
    if (isClosed ? styles.isUnseen(element) : styles.isHidden(element))
      yield removal(page, start, isClosed ? page.indexOf('>', end - 1) + 1 : end);
    else if (isClosed && /^(?:table|pre|h[1-6])$/.test(element.name))
      yield { start, end, text: `\n\n${readHtml(page.slice(start, end), new Set())}\n\n` };
    else yield* elementEdits(element, page, styles);
  }
}

function closes({ name }: Element, page: string, end: number): boolean {
  const last = page.slice(Math.max(0, end - name.length - '</ >'.length), end).toLowerCase();
  return last.replace(/\s?>?$/, '').endsWith(`</${name}`);
}

/** It takes a line that it fills, or an empty one would be left in a table. */
function removal(page: string, start: number, end: number): Edit {
  const fillsLine = (!start || page[start - 1] === '\n') && page[end] === '\n';
  return { start, end: fillsLine ? end + 1 : end, text: '' };
}

function edited(text: string, edits: Edit[]): string {
  const pieces = edits.map((edit, index) => text.slice(edits[index - 1]?.end ?? 0, edit.start) + edit.text);
  return pieces.join('') + text.slice(edits.at(-1)?.end ?? 0);
}
