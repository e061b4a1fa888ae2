import { getResolvedPDFJS } from 'unpdf';
import type { PDFPageProxy } from 'unpdf/pdfjs';
import { type Box, boxOf, combined, IDENTITY, type Matrix } from './geometry.js';

/** What a page draws besides its text. */
export interface Graphics {
  /** Thin and level, so each may strike something out. */
  rules: Box[];
  /** Thin and upright, so each may part two cells. */
  borders: Box[];
  /** The share of the page that its pictures cover. */
  pictured: number;
  /** By font and character, in thousandths of the size. */
  widths: Map<string, number>;
}

const THICKEST_RULE = 2.5;

// Node 20 lacks this, and the parser would silently stop at the first embedded font. The thread runs only parsers.
if (!('transferToFixedLength' in ArrayBuffer.prototype)) {
  Object.assign(ArrayBuffer.prototype, {
    transferToFixedLength(this: ArrayBuffer, length?: number): ArrayBuffer {
      return this.slice(0, length);
    },
  });
}

export async function graphicsOf(page: PDFPageProxy, upright: Matrix): Promise<Graphics> {
  const { OPS, AnnotationMode } = await getResolvedPDFJS();
  const { fnArray, argsArray } = await page.getOperatorList({ annotationMode: AnnotationMode.DISABLE });
  const graphics: Graphics = { rules: [], borders: [], pictured: 0, widths: new Map() };
  const areaOf = ({ left, right, top, bottom }: Box): number => (right - left) * (bottom - top);
  const stack: Matrix[] = [];
  let matrix = upright;
  let font = '';
  // Pictures are too slow to decode, so the parser drops them. What remains is a place made for one, with nothing in it.
  let isEmptyPlace = false;
  for (const [index, operator] of fnArray.entries()) {
    const args = argsArray[index] as unknown[];
    if (operator === OPS.save) stack.push(matrix);
    else if (operator === OPS.transform) {
      matrix = combined(matrix, args as unknown as Matrix);
      isEmptyPlace = true;
    } else if (operator === OPS.paintFormXObjectBegin) {
      stack.push(matrix);
      matrix = combined(matrix, (args[0] as Matrix | null) ?? IDENTITY);
      isEmptyPlace = false;
    } else if (operator === OPS.restore || operator === OPS.paintFormXObjectEnd) {
      const area = isEmptyPlace ? areaOf(boxOf([0, 0, 1, 1], matrix)) : 0;
      if (area > THICKEST_RULE ** 2) graphics.pictured += area / areaOf(boxOf(page.view, upright));
      matrix = stack.pop() ?? matrix;
      isEmptyPlace = false;
    } else if (operator === OPS.setFont) font = args[0] as string;
    else if (operator === OPS.showText) {
      for (const glyph of args[0] as (number | { unicode: string; width: number })[])
        if (typeof glyph === 'object') graphics.widths.set(font + glyph.unicode, glyph.width);
      isEmptyPlace = false;
    } else if (operator === OPS.constructPath && args[0] !== OPS.endPath && args[2]) {
      const box = boxOf(args[2] as Float32Array, matrix);
      if (box.bottom - box.top <= THICKEST_RULE) graphics.rules.push(box);
      else if (box.right - box.left <= THICKEST_RULE) graphics.borders.push(box);
      else if (args[0] === OPS.stroke) graphics.borders.push({ ...box, right: box.left }, { ...box, left: box.right });
      isEmptyPlace = false;
    } else if (operator === OPS.shadingFill) isEmptyPlace = false;
  }
  return graphics;
}
