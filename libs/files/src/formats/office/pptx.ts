import type { Element } from 'domhandler';
import { MAX_PAGES } from '../../limits.js';
import { aside, heading, joinBlocks, paragraph } from '../../markdown/syntax.js';
import type { Document } from '../../reading/messages.js';
import { leaveOutRest, type LeftOut, LINKS, named } from '../left-out.js';
import { drawnTable, textOfBody } from './drawing.js';
import { OfficePackage, type Part } from './package.js';
import { attribute, child, children, descendants, isTrue, nameOf, textOf } from './xml.js';

/** A quarter of an inch, in Office's unit. */
const LINE_HEIGHT = 228_600;

export async function readPptx(document: Document, leftOut: LeftOut): Promise<string> {
  const presentation = await (await OfficePackage.open(document.bytes, leftOut)).main('ppt/presentation.xml');
  const entries = children(child(presentation.root, 'sldIdLst'));
  if (entries.length > MAX_PAGES) leaveOutRest(document, leftOut, MAX_PAGES, 'slides');
  const blocks: string[] = [];
  const hidden: number[] = [];
  const textless: number[] = [];
  for (const [index, entry] of entries.slice(0, MAX_PAGES).entries()) {
    const [slide, number] = [await presentation.namedBy(entry), index + 1];
    if (!isTrue(attribute(slide.root, 'show') ?? 'true')) {
      hidden.push(number);
      continue;
    }
    const { title, content } = contentOf(slide.root, leftOut);
    if (slide.linksTo('hyperlink')) leftOut.add(LINKS);
    if (!title && !content) textless.push(number);
    const asides = await asidesOn(slide);
    if (title || content || asides) blocks.push(heading(2, `Slide ${number}${title && `: ${title}`}`), content, asides);
  }
  if (hidden.length) leftOut.add(`the hidden ${named('slide', hidden)}`);
  if (textless.length) leftOut.add(`${named('slide', textless)}, with no text`);
  return joinBlocks(blocks);
}

function contentOf(slide: Element, leftOut: LeftOut): { title: string; content: string } {
  if (descendants(slide, 'oMath').length) leftOut.add('equations');
  const shapes = shownShapes(child(slide, 'cSld', 'spTree'), leftOut);
  const title = shapes.find((shape) => /^(?:title|ctrTitle)$/.test(roleOf(shape)));
  const blocks = shapes
    .filter((shape) => shape !== title && roleOf(shape) !== 'sldNum')
    .flatMap((shape) => [paragraph(textOfBody(child(shape, 'txBody'))), ...descendants(shape, 'tbl').map(drawnTable)]);
  return { title: textOfBody(child(title, 'txBody')), content: joinBlocks(blocks) };
}

function shownShapes(group: Element | undefined, leftOut: LeftOut): Element[] {
  // The file has them from back to front. One with no place of its own takes its layout's, which is usually above.
  const shapes = children(group).map((shape) => ({ shape, ...placeOf(shape) }));
  shapes.sort((a, b) => a.line - b.line || a.left - b.left);
  return shapes.flatMap(({ shape }) => {
    if (isTrue(attribute(child(children(shape)[0], 'cNvPr'), 'hidden'))) {
      leftOut.add('hidden shapes');
      return [];
    }
    return nameOf(shape) === 'grpSp' ? shownShapes(shape, leftOut) : shape;
  });
}

function placeOf(shape: Element): { line: number; left: number } {
  const { x = '0', y = '0' } = child(descendants(shape, 'xfrm')[0], 'off')?.attribs ?? {};
  return { line: Math.round(Number(y) / LINE_HEIGHT), left: Number(x) };
}

/** The kind of place in the slide's layout that it fills. */
function roleOf(shape: Element): string {
  return attribute(child(shape, 'nvSpPr', 'nvPr', 'ph'), 'type') ?? '';
}

async function asidesOn(slide: Part): Promise<string> {
  const within = async (kind: string, ...names: string[]): Promise<Element[]> =>
    (await slide.linked(kind)).flatMap(({ root }) => descendants(root, ...names));
  const notes = (await within('notesSlide', 'sp')).filter((shape) => !/^(?:sldNum|hdr|ftr|dt)$/.test(roleOf(shape)));
  const comments = await within('comments', 'text', 'txBody');
  return joinBlocks([
    ...notes.map((shape) => aside("Speaker's notes", textOfBody(child(shape, 'txBody')))),
    ...comments.map((comment) => aside('Comment', nameOf(comment) === 'text' ? textOf(comment) : textOfBody(comment))),
  ]);
}
