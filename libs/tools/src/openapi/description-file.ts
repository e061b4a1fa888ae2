import { readFileSync } from 'node:fs';
import { CORE_SCHEMA, loadAll, Type, YAMLException } from 'js-yaml';
import { JsonDocument } from '#config';
import { decodeText, isObject, parseJson } from '#core';
import type { Fields } from './references.js';

// Dates and "no" stay strings, as OpenAPI asks. Merge keys are not YAML 1.2, but people use them.
const MERGE_KEY = new Type('tag:yaml.org,2002:merge', { kind: 'scalar', resolve: (text) => text === '<<' });
const YAML_OPTIONS = {
  schema: CORE_SCHEMA.extend({ implicit: [MERGE_KEY] }),
  // The last of two equal keys counts, as it does in a JSON file.
  json: true,
  maxTotalMergeKeys: 1_000_000,
};
/** What is left of curly quotes that once went through the wrong charset. YAML forbids them. */
const STRAY_CONTROLS = /[\x7f-\x9f]/g;

/** Reads an OpenAPI 3 description. JSON and YAML are told apart by their content. */
export function readDescription(path: string): Fields {
  const text = decodeText(readFileSync(path));
  if (text === undefined) throw new Error(`${path} is not UTF-8 text. Save it as UTF-8`);
  const description = /^\s*(\{|\/[/*])/.test(text) ? readJson(text, path) : parseYaml(text, path);
  if (isObject(description) && 'swagger' in description)
    throw new Error(`${path} is Swagger 2. Convert it to OpenAPI 3.0 or 3.1`);
  if (!isObject(description) || !/^3(\.|$)/.test(String(description.openapi)))
    throw new Error(`${path} is not an OpenAPI 3.0 or 3.1 description`);
  return description;
}

function readJson(text: string, path: string): unknown {
  // The second is much slower, but it takes comments and trailing commas, and names the line of a mistake.
  return parseJson(text) ?? new JsonDocument(text, path).value;
}

function parseYaml(text: string, path: string): unknown {
  try {
    // A file may end in "---", which starts an empty document.
    return loadAll(text.replace(STRAY_CONTROLS, ''), null, YAML_OPTIONS)[0];
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw new Error(`${path} is not valid YAML at line ${error.mark.line + 1}: ${error.reason}`, { cause: error });
  }
}
