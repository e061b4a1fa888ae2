import { compile, type FormatCallback } from 'html-to-text';

const MOST_COLUMNS = 100;
const ONE_BREAK = { leadingLineBreaks: 1, trailingLineBreaks: 1 };

const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** A row is one line, with its cells between bars, so that an empty cell keeps its place. */
const cell: FormatCallback = (element, walk, builder) => {
  builder.openBlock({ leadingLineBreaks: 0 });
  walk(element.children, builder);
  builder.closeBlock({ trailingLineBreaks: 0, blockTransform: (text) => `| ${oneLine(text)} ` });
  const { colspan } = element.attribs as { colspan?: string };
  const extraColumns = Math.min(Number(colspan) - 1 || 0, MOST_COLUMNS);
  if (extraColumns > 0) builder.addLiteral('| '.repeat(extraColumns));
};

const heading: FormatCallback = (element, walk, builder) => {
  const marks = '#'.repeat(Number(element.name?.[1]));
  builder.openBlock({ leadingLineBreaks: 2 });
  walk(element.children, builder);
  builder.closeBlock({ trailingLineBreaks: 2, blockTransform: (text) => `${marks} ${oneLine(text)}` });
};

const row: FormatCallback = (element, walk, builder) => {
  builder.openBlock({ leadingLineBreaks: 1 });
  walk(element.children, builder);
  builder.closeBlock({ trailingLineBreaks: 1, blockTransform: (text) => `${oneLine(text)} |` });
};

/** Gives text with Markdown's headings and rows. */
export const readHtml = compile({
  wordwrap: false,
  limits: { maxInputLength: Infinity },
  formatters: { cell, heading, row },
  selectors: [
    ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({ selector, format: 'heading' })),
    ...['img', 'svg', 'template', 'title'].map((selector) => ({ selector, format: 'skip' })),
    { selector: 'a', options: { hideLinkHrefIfSameAsText: true } },
    { selector: 'tr', format: 'row' },
    { selector: 'td', format: 'cell' },
    { selector: 'th', format: 'cell' },
    ...['td > p', 'th > p'].map((selector) => ({ selector, format: 'block', options: ONE_BREAK })),
    { selector: 'dt', format: 'block' },
    { selector: 'dd', format: 'block' },
  ],
});
