import { FAILSAFE_SCHEMA, load } from 'js-yaml';
import { parse, TomlError } from 'smol-toml';
import { isObject } from '#core';
import { Unreadable } from '../unreadable.js';

type Fields = Record<string, unknown>;

const BLOCK = /^\s*(?<fence>---|\+\+\+)[ \t]*\n(?<written>[^]*?\n|)(?:\k<fence>|\.\.\.)[ \t]*(?:\n|$)/;
const FIELD = /^([^\s:#]+) *: *["']?(.*?)["']?$/;

/** Parts a Markdown page from the YAML or TOML that site generators keep above it. */
export function splitFrontMatter(page: string): { fields: Fields; body: string } {
  const block = BLOCK.exec(page);
  const { fence, written = '' } = block?.groups ?? {};
  const fields = block && (fence === '+++' ? tomlFields(written) : yamlFields(written));
  return fields ? { fields, body: page.slice(block[0].length) } : { fields: {}, body: page };
}

function tomlFields(written: string): Fields {
  try {
    return parse(written);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new Unreadable('damaged', `its front matter is not valid TOML, at line ${error.line + 1}`);
  }
}

/** Undefined if it is text between two rules. */
function yamlFields(written: string): Fields | undefined {
  try {
    const fields = load(written, { schema: FAILSAFE_SCHEMA });
    if (isObject(fields)) return fields;
  } catch {
    // People write "title: Returns: a guide", so it is read by the line.
  }
  const lines = written.split('\n').filter((line) => /^[^\s#-]/.test(line));
  const fields = lines.flatMap((line) => (FIELD.test(line) ? [(FIELD.exec(line) as string[]).slice(1)] : []));
  const isYaml = fields.length === lines.length && (fields.length > 0 || !written.trim());
  return isYaml ? (Object.fromEntries(fields) as Fields) : undefined;
}
