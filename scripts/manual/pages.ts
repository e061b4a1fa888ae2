import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { configPage } from './config-page.js';
import { errorsPage } from './errors-page.js';
import { limitsPage } from './limits-page.js';
import { settingsPage } from './settings-page.js';
import { withSnippets } from './snippets.js';
import { stepsPage } from './steps-page.js';

const GENERATED: Record<string, () => string> = {
  'docs/reference/config.md': configPage,
  'docs/reference/errors.md': errorsPage,
  'docs/reference/limits.md': limitsPage,
  'docs/reference/settings.md': settingsPage,
  'docs/reference/steps.md': stepsPage,
};
const NOTICE = '<!-- "npm run docs" writes this page. Edit what scripts/manual makes it from. -->';

export function pagePaths(): string[] {
  const under = (folder: string): string[] =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name));
  const pages = under('docs').filter((path) => path.endsWith('.md'));
  const examples = under('examples').filter((path) => path.endsWith('README.md'));
  return [...new Set(['README.md', 'NOTES.md', 'CHANGELOG.md', ...pages, ...Object.keys(GENERATED), ...examples])];
}

/** What each page should say, for those that say something else. */
export async function stalePages(): Promise<Map<string, string>> {
  const stale = new Map<string, string>();
  for (const path of pagePaths()) {
    const present = existsSync(path) ? readFileSync(path, 'utf8') : '';
    const made = GENERATED[path] ? `${NOTICE}\n\n${GENERATED[path]()}` : withSnippets(present, path);
    const formatted = await format(made, { ...(await resolveConfig(path)), filepath: path });
    if (formatted !== present) stale.set(path, formatted);
  }
  return stale;
}
