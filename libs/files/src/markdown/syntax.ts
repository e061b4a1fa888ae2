// The Markdown that readers write. It escapes only what would change a document's structure or hide its words, since
// models read it as it stands.

const TAG = /<(?=!--|[a-z][a-z\d]*[\s/>])/gi;
const COMMENT_OF_SITE_GENERATOR = /\{(?=\/\*|%-? *comment)/g;
const BLOCK_START = /^([ \t]*)(?=#{1,6}(?:\s|$)|```|~~~|[-=+]+[ \t]*$|\[[^\]\n]*\]: *[#<])/gm;

/** Text in which nothing is a tag or a comment. */
export function withoutMarkup(text: string): string {
  return text.replace(TAG, '\\<').replace(COMMENT_OF_SITE_GENERATOR, '\\{');
}

/** Lines of which none begins a heading or a code block. */
export function paragraph(text: string): string {
  return withoutMarkup(text).replace(BLOCK_START, '$1\\');
}

export function oneLine(text: string): string {
  return text.replace(/[ \t\n\r\f]+/g, ' ').trim();
}

export function heading(level: number, text: string): string {
  return text.trim() ? `${'#'.repeat(level)} ${withoutMarkup(oneLine(text))}` : '';
}

export function codeBlock(code: string): string {
  const longestRun = (code.match(/`{3,}/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return code.trim() ? `${fence}\n${code.replace(/^\n+/, '').trimEnd()}\n${fence}` : '';
}

/** What is said beside a document, such as a comment. Its reader's model gets it, and a knowledge base does not. */
export function aside(label: string, text: string): string {
  return text.trim() ? `<!-- ${oneLine(`${label}: ${text}`).replace(/--!?>/g, '- ->')} -->` : '';
}

export function checkbox(isTicked: boolean): string {
  return isTicked ? '[x]' : '[ ]';
}

export function joinBlocks(blocks: string[]): string {
  return blocks.filter((block) => block.trim()).join('\n\n');
}

export interface Look {
  isStruck?: boolean;
  script?: 'super' | 'sub';
}

/** These mean the same on the line. */
const ORDINAL_OR_SIGN = /^(?:st|nd|rd|th|er|re|e|[^\p{L}\p{N}+\-−]+)$/u;

/** `~~struck~~`, `10^6^` and `H~2~O`. */
function styled(text: string, { isStruck, script }: Look): string {
  const words = text.trim();
  if (!words || !(isStruck || script)) return text;
  const mark = !script || ORDINAL_OR_SIGN.test(words) ? '' : { super: '^', sub: '~' }[script];
  const strike = isStruck ? '~~' : '';
  return text.replace(words, () => `${strike}${mark}${words}${mark}${strike}`);
}

/** Editors store one word or figure as several runs, which would each get their own marks. */
export function joinRuns(runs: (Look & { text: string })[]): string {
  let line = '';
  let pending = '';
  for (const [index, run] of runs.entries()) {
    const next = runs[index + 1];
    pending += run.text;
    if (next && !next.isStruck === !run.isStruck && next.script === run.script) continue;
    line += styled(pending, run);
    pending = '';
  }
  return line;
}
