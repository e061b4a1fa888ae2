import { FAILSAFE_SCHEMA, load } from 'js-yaml';
import { isObject } from './is-object.js';

export type FrontMatter = Record<string, unknown>;

const BLOCK = /^\s*(?<fence>---|\+\+\+)[ \t]*\n(?<written>[^]*?\n|)(?:\k<fence>|\.\.\.)[ \t]*(?:\n|$)/;
const FIELD = /^([^\s:#]+) *: *["']?(.*?)["']?$/;

/** Parts a Markdown page from the YAML above it, or from TOML if it is given a way to read that. */
export function splitFrontMatter(
  page: string,
  readToml?: (written: string) => FrontMatter,
): { fields: FrontMatter; body: string } {
  const block = BLOCK.exec(page);
  const { fence, written = '' } = block?.groups ?? {};
  const fields = block && (fence === '+++' ? readToml?.(written) : yamlFields(written));
  return fields ? { fields, body: page.slice(block[0].length) } : { fields: {}, body: page };
}

/** Undefined if it is text between two rules. */
function yamlFields(written: string): FrontMatter | undefined {
  try {
    const fields = load(written, { schema: FAILSAFE_SCHEMA });
    if (isObject(fields)) return fields;
  } catch {
    // People write "title: Returns: a guide", so it is read by the line.
  }
  const lines = written.split('\n').filter((line) => /^[^\s#-]/.test(line));
  const fields = lines.flatMap((line) => (FIELD.test(line) ? [(FIELD.exec(line) as string[]).slice(1)] : []));
  const isYaml = fields.length === lines.length && (fields.length > 0 || !written.trim());
  return isYaml ? (Object.fromEntries(fields) as FrontMatter) : undefined;
}
