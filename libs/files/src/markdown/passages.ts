import { type Block, blocksOf } from './blocks.js';
import { oneLine } from './syntax.js';

const MAX_PASSAGE_LENGTH = 1500;
/** A passage ends at the first end of a block after this many characters. */
const SHORTEST = 500;
const LONGEST_PATH = 500;
const LONGEST_NAME = 100;

/** Where to cut a paragraph that is too long, best first. A line's end comes second, since a PDF has one anywhere. */
const PROSE_CUTS = [/[.!?؟।]["'”’)]?\s|[。！？]/g, /\n/g, /\s/g];
const CODE_CUTS = [/\n/g, /\s/g];

type Heading = Extract<Block, { kind: 'heading' }>;

interface Section {
  /** Outermost first. */
  path: Heading[];
  blocks: Block[];
}

/** Cuts a document where its structure does. A passage begins with its headings, and a table's rows have its header. */
export function passagesIn(markdown: string): { firstHeading?: string; passages: string[] } {
  const blocks = blocksOf(markdown);
  const first = blocks.find((block) => block.kind === 'heading');
  const passages = sectionsOf(blocks).flatMap((section, index, sections) => {
    const path = pathText(section.path);
    const bodies = packed(section.blocks, MAX_PASSAGE_LENGTH - path.length);
    const isNamedLater = sections[index + 1]?.path.includes(section.path.at(-1) as Heading);
    if (!bodies.length && path && !isNamedLater) return [path.trimEnd()];
    return bodies.map((body) => path + body);
  });
  return { firstHeading: first?.level === 1 ? first.text : undefined, passages };
}

function sectionsOf(blocks: Block[]): Section[] {
  const sections: Section[] = [{ path: [], blocks: [] }];
  for (const block of blocks) {
    const section = sections.at(-1) as Section;
    if (block.kind !== 'heading') {
      section.blocks.push(block);
      continue;
    }
    const path = [...section.path.filter(({ level }) => level < block.level), block];
    // The path may have only its start.
    const isLong = block.text.length > LONGEST_PATH / path.length;
    sections.push({ path, blocks: isLong ? [{ kind: 'text', source: `${block.text}\n` }] : [] });
  }
  return sections;
}

function pathText(path: Heading[]): string {
  const lines = path.map(
    ({ level, text }) => `${'#'.repeat(level)} ${start(oneLine(text), LONGEST_PATH / path.length)}\n`,
  );
  return lines.length ? `${lines.join('')}\n` : '';
}

function packed(blocks: Block[], room: number): string[] {
  const bodies: string[] = [];
  let body = '';
  for (const piece of blocks.flatMap((block) => piecesOf(block, room))) {
    if (piece.trim() && (body.length >= SHORTEST || body.length + piece.trimEnd().length > room)) {
      bodies.push(body);
      body = '';
    }
    body += piece;
  }
  return [...bodies, body].map((text) => text.replace(/^\s*\n/, '').trimEnd()).filter(Boolean);
}

/** Each fits in `room`, but for the white space at its end. */
function piecesOf(block: Block, room: number): string[] {
  if (block.source.trimEnd().length <= room) return [block.source];
  if (block.kind === 'table') return tablePieces(block, room);
  if (block.kind !== 'code' || block.fence.length > LONGEST_NAME) return cut(block.source, room, PROSE_CUTS);
  const { fence, source } = block;
  const pieces = cut(source, room - 2 * (fence.length + 1), CODE_CUTS);
  return pieces.map((piece, index) => {
    const [before, after] = [index ? `${fence}\n` : '', index < pieces.length - 1 ? `\n${fence}\n` : '\n'];
    return before + piece.trimEnd() + after;
  });
}

function tablePieces(
  { source, rows: [names = [], ...rows] }: Extract<Block, { kind: 'table' }>,
  room: number,
): string[] {
  const [header = '', rule = '', ...lines] = source.trimEnd().split('\n').map(oneLine);
  const head = `${header}\n${rule.replace(/-{4,}/g, '---')}\n`;
  // A row may give only the start of a long name.
  const isHeaderLost = !lines.length || names.some(({ length }) => length > LONGEST_NAME);
  const pieces = isHeaderLost ? cut(`${header}\n\n`, room, PROSE_CUTS) : [];
  let pending = '';
  const flush = (): void => {
    if (pending) pieces.push(`${head}${pending}\n`);
    pending = '';
  };
  for (const [index, line] of lines.entries()) {
    if (head.length + pending.length + line.length > room) flush();
    if (head.length + line.length <= room) pending += `${line}\n`;
    else pieces.push(...rowPieces(names, rows[index] ?? [], room));
  }
  flush();
  return pieces;
}

/** A row that does not fit beside its header: each value with its column's name, and each piece with the first. */
function rowPieces(names: string[], cells: string[], room: number): string[] {
  const labelOf = (column: number): string => (names[column] ? `${start(names[column], LONGEST_NAME)}: ` : '');
  const key = `${labelOf(0)}${start(cells[0] ?? '', LONGEST_NAME)}\n`;
  const fields = cells.flatMap((cell, column) => {
    if (!cell || (!column && cell.length <= LONGEST_NAME)) return [];
    const label = labelOf(column);
    return cut(cell, room - key.length - label.length, PROSE_CUTS).map((piece) => `${label}${piece.trim()}\n`);
  });
  const blocks = fields.map((source): Block => ({ kind: 'text', source }));
  return (blocks.length ? packed(blocks, room - key.length) : ['']).map((body) => `${key}${body}\n\n`);
}

function cut(text: string, room: number, cuts: RegExp[]): string[] {
  const pieces: string[] = [];
  let at = 0;
  while (text.length - at > room) {
    const allowed = start(text.slice(at, at + room + 1), room);
    const ends = cuts.map((pattern) => [...allowed.matchAll(pattern)].at(-1));
    const end = ends.find((last) => last && last.index >= room / 3);
    pieces.push(end ? allowed.slice(0, end.index + end[0].length) : allowed);
    at += (pieces.at(-1) as string).length;
  }
  return [...pieces, text.slice(at)];
}

/** It does not end inside a character. */
function start(text: string, length: number): string {
  return text.slice(0, length).replace(/[\ud800-\udbff]$/, '');
}
