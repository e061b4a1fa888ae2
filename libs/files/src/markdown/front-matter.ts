import { parse, TomlError } from 'smol-toml';
import { type FrontMatter, splitFrontMatter } from '#core';
import { Unreadable } from '../unreadable.js';

/** Parts a Markdown page from the YAML or TOML that site generators keep above it. */
export function frontMatterOf(page: string): { fields: FrontMatter; body: string } {
  return splitFrontMatter(page, tomlFields);
}

function tomlFields(written: string): FrontMatter {
  try {
    return parse(written);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new Unreadable('damaged', `its front matter is not valid TOML, at line ${error.line + 1}`);
  }
}
