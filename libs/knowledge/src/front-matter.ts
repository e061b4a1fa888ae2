import { FAILSAFE_SCHEMA, load } from 'js-yaml';
import { isObject } from '#text';

export interface Page {
  fields: Record<string, unknown>;
  body: string;
}

const BLOCK = /^(---|\+\+\+)[ \t]*\n((?:#.*\n|\n)*[\w"'-]+ *[:=][^]*?\n|)\1[ \t]*(?:\n|$)/;
const SIMPLE_FIELD = /^(\w+) *[:=] *["']?(.*?)["']?$/gm;

/** Parts a Markdown page from the YAML or TOML that site generators keep above it. */
export function splitFrontMatter(page: string): Page {
  const [block = '', , written = ''] = BLOCK.exec(page) ?? [];
  return { fields: fieldsIn(written), body: page.slice(block.length) };
}

function fieldsIn(written: string): Record<string, unknown> {
  try {
    const fields = load(written, { schema: FAILSAFE_SCHEMA });
    if (isObject(fields)) return fields;
  } catch {
    // TOML is read by the line, and so is YAML such as "title: Returns: a guide".
  }
  return Object.fromEntries([...written.matchAll(SIMPLE_FIELD)].map(([, key = '', value]) => [key, value]));
}
