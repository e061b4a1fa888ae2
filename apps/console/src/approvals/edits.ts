type Values = Record<string, unknown>;

/** What staff have typed in the place of a call's arguments: a text for each of them, or JSON for all. */
export type Edit = { texts: Record<string, string> } | { json: string };

/** A text stands for itself, and any other value is written as JSON. */
export function fieldsFor(values: Values): Edit {
  const texts = Object.entries(values).map(([name, value]) => [
    name,
    typeof value === 'string' ? value : JSON.stringify(value),
  ]);
  return { texts: Object.fromEntries(texts) as Record<string, string> };
}

function parse(json: string, complaint: string): unknown {
  const refuseRounded = (_: string, value: unknown): unknown => {
    if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER)
      throw new RangeError('A number is too long to be sent with all its digits.');
    return value;
  };
  try {
    return JSON.parse(json, refuseRounded);
  } catch (cause) {
    throw cause instanceof RangeError ? cause : new Error(complaint, { cause });
  }
}

function valueOf(name: string, text: string, asked: unknown): unknown {
  if (typeof asked === 'string') return text;
  if (typeof asked === 'number') return parse(text, `${name} must be a number, such as 12.5.`);
  return parse(text, typeof asked === 'boolean' ? `${name} must be true or false.` : `${name} must be JSON.`);
}

/** The arguments that an edit of `asked` stands for. It throws what is wrong with it. */
export function valuesOf(edit: Edit, asked: Values): Values {
  if ('texts' in edit)
    return Object.fromEntries(
      Object.entries(edit.texts).map(([name, text]) => [name, valueOf(name, text, asked[name])]),
    );
  const complaint = 'The arguments must be a JSON object.';
  const values = parse(edit.json, complaint);
  if (typeof values !== 'object' || !values || Array.isArray(values)) throw new Error(complaint);
  return values as Values;
}
