import { FAILSAFE_SCHEMA, load } from 'js-yaml';
import { parse, TomlError } from 'smol-toml';
import { isObject } from '#text';
import { Unreadable } from '../unreadable.js';

type Fields = Record<string, unknown>;

const YAML = /^---[ \t]*\n((?:#.*\n|\n)*[\w"'-][\w"' -]*:[^]*?\n|)(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const TOML = /^\+\+\+[ \t]*\n([^]*?\n|)\+\+\+[ \t]*(?:\n|$)/;
const YAML_LINE = /^(\w+) *: *["']?(.*?)["']?$/gm;

/** Parts a Markdown page from the YAML or TOML that site generators keep above it. */
export function splitFrontMatter(page: string): { fields: Fields; body: string } {
  const toml = TOML.exec(page);
  const [block = '', written = ''] = toml ?? YAML.exec(page) ?? [];
  return { fields: toml ? tomlFields(written) : yamlFields(written), body: page.slice(block.length) };
}

function tomlFields(written: string): Fields {
  try {
    return parse(written);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new Unreadable('damaged', `its front matter is not valid TOML, at line ${error.line + 1}`);
  }
}

function yamlFields(written: string): Fields {
  try {
    const fields = load(written, { schema: FAILSAFE_SCHEMA });
    if (isObject(fields)) return fields;
  } catch {
    // People write "title: Returns: a guide", so it is read by the line.
  }
  return Object.fromEntries([...written.matchAll(YAML_LINE)].map(([, key = '', value]) => [key, value]));
}
