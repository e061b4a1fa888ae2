// What was added on top of a page: a form's values, typed notes, strikes and comments.
import { aside, checkbox } from '../../markdown/syntax.js';
import { type Box, boxOf, gapBetween, type Matrix } from './geometry.js';
import type { Piece } from './pieces.js';

/** As the parser gives it. */
export interface Annotation {
  subtype: string;
  rect: number[];
  quadPoints?: Float32Array | null;
  hidden?: boolean;
  password?: boolean;
  fieldType?: string;
  fieldName?: string;
  alternativeText?: string;
  fieldValue?: string | string[] | null;
  options?: { exportValue: string; displayValue: string }[];
  checkBox?: boolean;
  radioButton?: boolean;
  exportValue?: string;
  buttonValue?: string;
  contentsObj?: { str: string };
  titleObj?: { str: string };
}

type Field = Box & { text: string; isBox: boolean; name?: string };

const USUAL_SIZE = 10;
const QUAD_LENGTH = 8;

export function strikesOf(annotations: Annotation[], upright: Matrix): Box[] {
  return annotations.flatMap(({ subtype, rect, quadPoints }) => {
    if (subtype !== 'StrikeOut') return [];
    const points = [...(quadPoints ?? [])];
    const lines = Array.from({ length: points.length / QUAD_LENGTH }, (_, line) => {
      const quad = points.slice(line * QUAD_LENGTH, (line + 1) * QUAD_LENGTH);
      return [...quad.slice(0, 2), ...quad.slice(-2)];
    });
    return (lines.length ? lines : [rect]).map((corners) => boxOf(corners, upright));
  });
}

export function commentsOf(annotations: Annotation[]): string[] {
  const comments = annotations.filter(({ subtype }) => !['Widget', 'FreeText', 'Link', 'Popup'].includes(subtype));
  return comments.map(({ titleObj, contentsObj }) =>
    aside(titleObj?.str ? `Comment by ${titleObj.str}` : 'Comment', contentsObj?.str ?? ''),
  );
}

/** Puts each value beside its label. Several in one row stay where they are, as the cells of a table. */
export function withValues(printed: Piece[], annotations: Annotation[], upright: Matrix): Piece[] {
  const fieldsOf = new Map<Piece | undefined, Field[]>();
  for (const annotation of annotations) {
    const text = annotation.hidden ? undefined : valueOf(annotation);
    if (text === undefined) continue;
    const box = boxOf(annotation.rect, upright);
    const isBox = annotation.fieldType === 'Btn';
    const label = labelBeside(box, printed, isBox) ?? labelAbove(box, printed);
    const fields = fieldsOf.get(label) ?? [];
    fields.push({ ...box, text, isBox, name: annotation.alternativeText || annotation.fieldName });
    fieldsOf.set(label, fields);
  }
  const filled = (label?: Piece): Field[] => fieldsOf.get(label)?.filter(({ text }) => text.trim()) ?? [];
  const labelled = printed.flatMap((label) => {
    const [field] = filled(label);
    if (!field || fieldsOf.get(label)?.length !== 1)
      return [label, ...filled(label).map(({ text, left, right }) => ({ ...label, text, left, right }))];
    const words = label.text.replace(/[\s:_.…]+$/, '');
    return { ...label, text: field.isBox ? `${field.text} ${label.text}` : `${words}: ${field.text}` };
  });
  const unlabelled = filled().map(({ name, text, left, right, bottom }) => {
    return { text: name ? `${name}: ${text}` : text, left, right, baseline: bottom, size: USUAL_SIZE };
  });
  return [...labelled, ...unlabelled];
}

/** Undefined if it is not something that is filled in. */
function valueOf(annotation: Annotation): string | undefined {
  const { subtype, fieldValue, options, password, checkBox, radioButton } = annotation;
  if (subtype === 'FreeText') return annotation.contentsObj?.str ?? '';
  if (checkBox || radioButton)
    return checkbox(
      fieldValue !== 'Off' && fieldValue === (checkBox ? annotation.exportValue : annotation.buttonValue),
    );
  if (password || !['Tx', 'Ch'].includes(annotation.fieldType ?? '')) return undefined;
  const shown = (value: string): string =>
    options?.find(({ exportValue }) => exportValue === value)?.displayValue ?? value;
  return [fieldValue ?? []].flat().map(shown).join(', ');
}

/** A field's label stands before it, and a box's usually after it. */
function labelBeside(box: Box, printed: Piece[], isBox: boolean): Piece | undefined {
  const level = printed.filter(
    ({ baseline, size }) => box.top < baseline - size / 3 && baseline - size / 3 < box.bottom,
  );
  const nearest = level.sort((a, b) => Math.max(0, gapBetween(a, box)) - Math.max(0, gapBetween(b, box)));
  return isBox ? nearest[0] : nearest.find(({ left }) => left < box.left);
}

function labelAbove(box: Box, printed: Piece[]): Piece | undefined {
  const distanceOf = ({ baseline, size }: Piece): number => Math.max(box.top - baseline, baseline - size - box.bottom);
  const near = printed.filter((piece) => gapBetween(piece, box) < 0 && distanceOf(piece) < 2 * piece.size);
  return near.sort((a, b) => distanceOf(a) - distanceOf(b))[0];
}
