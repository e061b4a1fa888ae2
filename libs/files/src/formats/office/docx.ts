import type { Element } from 'domhandler';
import { DomUtils } from 'htmlparser2';
import JSZip from 'jszip';
import mammoth from 'mammoth';
import { aside, joinBlocks } from '../../markdown/syntax.js';
import { Unreadable } from '../../unreadable.js';
import { readHtml } from '../html/html.js';
import type { LeftOut } from '../left-out.js';
import { WordNumbering } from './docx-numbering.js';
import { STYLE_MAP, WordRewriter } from './docx-rewriter.js';
import { WordStyles } from './docx-styles.js';
import { linksPathOf, OfficePackage, type Part } from './package.js';
import { attribute, child, children, descendants, isOn, nameOf, textOf } from './xml.js';

const LONGEST_QUOTE = 100;
const LINK_BACK_FROM_NOTE = / <a href="#(?:foot|end)note-ref-\d+">↑<\/a>/g;

/** The text as it stands with every tracked change accepted. */
export async function readDocx(bytes: Uint8Array, leftOut: LeftOut): Promise<string> {
  const archive = await OfficePackage.open(bytes, leftOut);
  const document = await archive.main('word/document.xml');
  const body = child(document.root, 'body');
  if (!body) throw Unreadable.damaged();
  const styles = new WordStyles((await document.linked('styles'))[0]?.root);
  const numbering = new WordNumbering((await document.linked('numbering'))[0]?.root, styles);
  const rewriter = new WordRewriter(body.name.slice(0, -'body'.length), styles, numbering, leftOut);
  const comments = await commentsOn(document);

  for (const block of (await margin(document, 'header', rewriter)).reverse()) DomUtils.prependChild(body, block);
  for (const block of await margin(document, 'footer', rewriter)) DomUtils.appendChild(body, block);

  // Mammoth gets only these parts, so it can unpack nothing that was not counted.
  const rewritten = new JSZip();
  const parts = {
    document,
    footnotes: (await document.linked('footnotes'))[0],
    endnotes: (await document.linked('endnotes'))[0],
  };
  for (const [name, part] of Object.entries(parts)) {
    if (!part) continue;
    rewriter.rewrite(part.root);
    rewritten.file(`word/${name}.xml`, DomUtils.getOuterHTML(part.root, { xmlMode: true, encodeEntities: 'utf8' }));
    const links = await archive.text(linksPathOf(part.path));
    if (links) rewritten.file(linksPathOf(`word/${name}.xml`), links);
  }
  const { value: html } = await mammoth.convertToHtml(
    { buffer: await rewritten.generateAsync({ type: 'nodebuffer' }) },
    { styleMap: STYLE_MAP, convertImage: mammoth.images.imgElement(() => Promise.resolve({ src: '' })) },
  );
  return joinBlocks([readHtml(withUsualBoxes(html.replace(LINK_BACK_FROM_NOTE, '')), leftOut), ...comments]);
}

/** Those of Wingdings become signs that few models know. */
function withUsualBoxes(text: string): string {
  return text
    .replaceAll('🗹', '☑')
    .replaceAll('🗷', '☒')
    .replace(/[🞎🞏❑❒]/gu, '☐');
}

/** The blocks of each different header or footer, under a label, ready to stand in the body. */
async function margin(document: Part, kind: 'header' | 'footer', rewriter: WordRewriter): Promise<Element[]> {
  // Word keeps a first page's own when that is switched off.
  const unused = descendants(document.root, `${kind}Reference`).filter(
    (reference) => attribute(reference, 'type') === 'first' && !isOn(child(reference.parent ?? undefined, 'titlePg')),
  );
  const parts = (await document.linked(kind)).filter(
    ({ path }) => !unused.some((one) => document.pathOf(one) === path),
  );
  const byText = new Map(parts.map(({ root }) => [wordsOf(root), root]));
  byText.delete('');
  return [...byText.values()].flatMap((root) => {
    document.root.attribs = { ...root.attribs, ...document.root.attribs };
    // Their ids are the part's own, and would name other things in the body.
    for (const link of descendants(root, 'hyperlink')) link.attribs = {};
    for (const picture of descendants(root, 'blip', 'imagedata')) DomUtils.removeElement(picture);
    return [rewriter.paragraph(`[Page ${kind}:]`), ...children(root), rewriter.paragraph(`[End of the ${kind}.]`)];
  });
}

async function commentsOn(document: Part): Promise<string[]> {
  const comments = children((await document.linked('comments'))[0]?.root, 'comment');
  const quotes = new Map<string | undefined, string>();
  const open = new Set<string | undefined>();
  for (const element of descendants(
    comments.length ? document.root : undefined,
    'commentRangeStart',
    'commentRangeEnd',
    't',
  )) {
    if (nameOf(element) === 'commentRangeStart') open.add(attribute(element, 'id'));
    else if (nameOf(element) === 'commentRangeEnd') open.delete(attribute(element, 'id'));
    else for (const id of open) quotes.set(id, (quotes.get(id) ?? '') + textOf(element));
  }
  return comments.map((comment) => {
    const author = attribute(comment, 'author');
    const quote = quotes.get(attribute(comment, 'id'));
    // Cut between words, or half a figure would be a source.
    const start = quote && quote.length > LONGEST_QUOTE ? quote.slice(0, LONGEST_QUOTE).replace(/\S*$/, '…') : quote;
    return aside(`Comment${author ? ` by ${author}` : ''}${start ? ` on "${start}"` : ''}`, wordsOf(comment));
  });
}

function wordsOf(part: Element): string {
  const lines = descendants(part, 'p').map((paragraph) =>
    descendants(paragraph, 't', 'tab', 'br')
      .map((piece) => (nameOf(piece) === 't' ? textOf(piece) : ' '))
      .join(''),
  );
  return lines.join(' ').trim();
}
