import { readFileSync } from 'node:fs';

/** A code block, and the comment before it that names its file, or a `#region` of that. */
const BLOCK = /^(?:<!-- from (?<file>[^\s#]+)(?:#(?<region>\S+))? -->\n\n)?```(?<language>\w*)\n[^]*?^```$/gm;
/** Commands, and what is only shown. Any other block is code, which must come from a file that is checked. */
const WRITTEN_BY_HAND = ['sh', 'text'];

/** The page, with each block as its file has it now. */
export function withSnippets(page: string, path: string): string {
  return page.replace(BLOCK, (block: string, ...rest: unknown[]) => {
    const { file, region, language = '' } = rest.at(-1) as Record<string, string | undefined>;
    if (!file && WRITTEN_BY_HAND.includes(language)) return block;
    if (!file) throw new Error(`${path} has code with no "<!-- from FILE -->" before it:\n${block}`);
    return `${block.slice(0, block.indexOf('```'))}\`\`\`${language}\n${excerptOf(file, region)}\n\`\`\``;
  });
}

function excerptOf(file: string, region: string | undefined): string {
  const source = readFileSync(file, 'utf8');
  const text = region ? new RegExp(`#region ${region}\\b.*\\n([^]*?).*#endregion`).exec(source)?.[1] : source;
  if (!text) throw new Error(`${file} has no region ${region}.`);
  const indent = /^ */.exec(text)![0];
  return text
    .replace(/^.*#(end)?region.*\n/gm, '')
    .replace(new RegExp(`^${indent}`, 'gm'), '')
    .trimEnd();
}
