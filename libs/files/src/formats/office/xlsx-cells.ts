import type { Element } from 'domhandler';
import { format, isDateFormat } from 'numfmt';
import { joinRuns, type Look } from '../../markdown/syntax.js';
import type { LeftOut } from '../left-out.js';
import { attribute, child, children, isOn, isTrue, nameOf, textOf, valueAt } from './xml.js';

const SIGNIFICANT_DIGITS = 15;
const DAYS_FROM_1900_TO_1904 = 1462;
const HIDING = ';;;';
const DATE = 'yyyy-mm-dd';

/** The formats that a file names only by number. Excel shows those for dates in each reader's own way, so they are ISO's. */
const BUILT_IN: Record<string, string> = {
  ...{ 1: '0', 2: '0.00', 3: '#,##0', 4: '#,##0.00', 9: '0%', 10: '0.00%', 11: '0.00E+00', 12: '# ?/?', 13: '# ??/??' },
  ...{ 15: 'd-mmm-yy', 16: 'd-mmm', 17: 'mmm-yy', 18: 'h:mm AM/PM', 19: 'h:mm:ss AM/PM', 22: `${DATE} h:mm` },
  ...{ 45: 'mm:ss', 46: '[h]:mm:ss', 47: 'mm:ss.0', 48: '##0.0E+0' },
  ...each([14, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58], DATE),
  ...each([20, 32, 34], 'h:mm'),
  ...each([21, 33, 35], 'h:mm:ss'),
  ...each([5, 6, 37, 38, 41, 42], '#,##0;(#,##0)'),
  ...each([7, 8, 39, 40, 43, 44], '#,##0.00;(#,##0.00)'),
};

function each(ids: number[], pattern: string): Record<string, string> {
  return Object.fromEntries(ids.map((id) => [id, pattern]));
}

/** Gives a workbook's cells as Excel shows them. */
export class CellTexts {
  private readonly styles: { pattern?: string; look: Look }[];
  private readonly strings: Element[];
  private readonly countsFrom1904: boolean;

  constructor(
    parts: { workbook: Element; styles?: Element; strings?: Element },
    private readonly leftOut: LeftOut,
  ) {
    const own = new Map(
      children(child(parts.styles, 'numFmts')).map(({ attribs }) => [attribs.numFmtId, attribs.formatCode]),
    );
    const fonts = children(child(parts.styles, 'fonts'));
    this.styles = children(child(parts.styles, 'cellXfs')).map(({ attribs: { numFmtId = '0', fontId = '0' } }) => ({
      pattern: own.get(numFmtId) ?? BUILT_IN[numFmtId],
      look: lookOf(fonts[Number(fontId)]),
    }));
    this.strings = children(parts.strings, 'si');
    this.countsFrom1904 = isTrue(attribute(child(parts.workbook, 'workbookPr'), 'date1904'));
  }

  of(cell: Element): string {
    const { t: type = 'n', s: style = '0' } = cell.attribs;
    const { pattern, look } = this.styles[Number(style)] ?? {};
    const value = textOf(child(cell, 'v'));
    if (pattern === HIDING) {
      if (textOf(cell)) this.leftOut.add('cells whose format hides them');
      return '';
    }
    if (type === 'inlineStr') return this.text(richText(child(cell, 'is'), look), pattern);
    if (!value) return type === 'str' ? '' : this.uncalculated(child(cell, 'f'));
    if (type === 's') return this.text(richText(this.strings[Number(value)], look), pattern);
    if (type === 'b') return isTrue(value) ? 'TRUE' : 'FALSE';
    return joinRuns([{ ...look, text: type === 'n' ? this.number(Number(value), pattern) : value }]);
  }

  private uncalculated(formula: Element | undefined): string {
    if (!formula) return '';
    this.leftOut.add('the results of formulas, which the program that saved it did not calculate');
    return `[Not calculated: =${textOf(formula)}]`;
  }

  private text(text: string, pattern = ''): string {
    return pattern.includes('@') ? format(pattern, text, { nbsp: false, throws: false, invalid: text }) : text;
  }

  private number(value: number, pattern = 'General'): string {
    // A narrow column would show a long number, such as an order's, rounded.
    const plain = String(Number(value.toPrecision(SIGNIFICANT_DIGITS)));
    if (/^(?:general|@)$/i.test(pattern)) return plain;
    try {
      const isDay = this.countsFrom1904 && isDateFormat(pattern) && /[dy]/i.test(pattern);
      const shown = format(pattern, isDay ? value + DAYS_FROM_1900_TO_1904 : value, { nbsp: false });
      // Only its colour may say that it is below zero.
      return value < 0 && /\[red\]/i.test(pattern) && !/[-−(]/.test(shown) ? `-${shown}` : shown;
    } catch {
      this.leftOut.add(`the number format ${JSON.stringify(pattern)}`);
      return plain;
    }
  }
}

/** A string's runs, without the reading aids that Japanese ones have. */
export function richText(holder: Element | undefined, cellsLook: Look = {}): string {
  const runs = children(holder).flatMap((piece) => {
    if (nameOf(piece) === 't') return { ...cellsLook, text: textOf(piece) };
    const font = child(piece, 'rPr');
    return nameOf(piece) === 'r' ? { ...(font ? lookOf(font) : cellsLook), text: textOf(child(piece, 't')) } : [];
  });
  return joinRuns(runs).replace(/_x([\da-f]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
}

function lookOf(font: Element | undefined): Look {
  const alignment = valueAt(font, 'vertAlign');
  const script = alignment === 'superscript' ? 'super' : alignment === 'subscript' ? 'sub' : undefined;
  return { isStruck: isOn(child(font, 'strike')), script };
}
