// What is no Markdown in a model's text. The widget has another parser, and the same rules.

/** Stands for a backslash while the text is parsed. Unicode keeps it for such uses, and it is as long. */
const STAND_IN = '\ufdd0';
/** A backslash that escapes nothing, or the start of a path. */
const PLAIN_BACKSLASH = /\\[\p{L}\p{N}]|(?:\b[A-Za-z]:|(?:^|\s)(?:\.{1,2}|~|%\w+%))\\/u;
const MARK = /[*~]+|\b_|_\b|[\]>]/g;
const MOST_MARKS = 1000;

/** A line with a path or a pattern in it has no escapes, but for a table's. */
export function hideBackslashes(source: string): string {
  return source.replace(/.+/g, (line) => (PLAIN_BACKSLASH.test(line) ? line.replace(/\\(?!\|)/g, STAND_IN) : line));
}

export function withBackslashes(text: string): string {
  return text.replaceAll(STAND_IN, '\\');
}

/** Whether the marks around a text are part of it, as in `12*3*4` and `__init__`. It is given the characters beside it. */
export function isInWord(marked: string, before = '', after = ''): boolean {
  return /^__\w+__$/.test(marked) || /[\dA-Za-z)\]\\]/.test(withBackslashes(before)) || /[\d(]/.test(after);
}

/** Pairing marks takes quadratic time, and some thousands in one paragraph would freeze the tab. */
export function isTooDense(text: string): boolean {
  return text.split(/\n[ \t]*\n/).some((block) => (block.match(MARK)?.length ?? 0) > MOST_MARKS);
}
