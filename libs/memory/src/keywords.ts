/** Text as bare lower-case words, so that PostgreSQL's lexemes don't depend on its locale or its parser's guesses. */
export function keywordsOf(text: string): string {
  return (
    text
      .normalize('NFKC')
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  ).join(' ');
}
