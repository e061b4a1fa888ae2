import { z } from 'zod';

/** The parts of a JSON Schema that the reference shows. */
export interface Shape {
  type?: string | string[];
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  anyOf?: Shape[];
  items?: Shape;
  properties?: Record<string, Shape>;
  additionalProperties?: Shape | boolean;
  required?: string[];
}

export const code = (text: string): string => `\`${text}\``;

export function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [header, header.map(() => '---'), ...rows].map(line).join('\n');
}

/** As it is written, and not as it is once parsed. */
export function shapeOf(schema: z.ZodType): Shape {
  return z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }) as Shape;
}

/** Empty for what JSON has no word for, such as a function. */
export function typeOf(shape: Shape): string {
  const values = shape.const === undefined ? shape.enum : [shape.const];
  if (values) return values.map((value) => code(String(value))).join(', ');
  if (shape.anyOf) {
    const kinds = [...new Set(shape.anyOf.map(typeOf))];
    return kinds.includes('') ? '' : kinds.join(' or ');
  }
  const item = shape.items && typeOf(shape.items);
  return shape.type === 'array' ? `list${item ? ` of ${item}` : ''}` : [shape.type ?? []].flat().join(' or ');
}
