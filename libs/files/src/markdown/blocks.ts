import MarkdownIt from 'markdown-it';

/** `source` runs up to the next block, so the blocks together are the whole document. */
export type Block = { source: string } & (
  | { kind: 'heading'; level: number; text: string }
  | { kind: 'code'; fence: string }
  /** Each row's cells, from the header on. */
  | { kind: 'table'; rows: string[][] }
  | { kind: 'text' }
);

const parser = new MarkdownIt({ html: false }).disable('inline');
const LEAVES = ['heading_open', 'paragraph_open', 'table_open', 'fence', 'code_block', 'hr'];

/** The leaves of a document's syntax tree, in order. */
export function blocksOf(markdown: string): Block[] {
  const tokens = parser.parse(markdown, {});
  const blocks: Block[] = [{ kind: 'text', source: '' }];
  const firstLines = [0];
  const begin = (block: Block, line: number): void => {
    blocks.push(block);
    firstLines.push(line);
  };
  let quotes = 0;
  let rows: string[][] = [];
  for (const [index, { type, tag, map, markup, nesting }] of tokens.entries()) {
    const content = tokens[index + 1]?.content ?? '';
    if (tag === 'blockquote') quotes += nesting;
    if (type === 'table_open') rows = [];
    if (type === 'tr_open') rows.push([]);
    if (type === 'th_open' || type === 'td_open') rows.at(-1)?.push(content);
    if (!map || !LEAVES.includes(type)) continue;

    // A heading in a quotation names only that.
    if (type === 'heading_open' && !quotes)
      begin({ kind: 'heading', level: Number(tag[1]), text: content, source: '' }, map[0]);
    else if (type === 'table_open') begin({ kind: 'table', rows, source: '' }, map[0]);
    else if (type === 'fence') begin({ kind: 'code', fence: markup, source: '' }, map[0]);
    else begin({ kind: 'text', source: '' }, map[0]);
    // What lies between two leaves, such as a link's definition, is text.
    if (blocks.at(-1)?.kind !== 'text') begin({ kind: 'text', source: '' }, map[1]);
  }
  const lines = markdown.split('\n');
  for (const [index, block] of blocks.entries()) {
    const own = lines.slice(firstLines[index], firstLines[index + 1]);
    block.source = own.length ? `${own.join('\n')}\n` : '';
  }
  return blocks;
}
