// Tokenizers differ by model. Three UTF-8 bytes a token overstates English and is about right for JSON and CJK.
export const BYTES_PER_TOKEN = 3;

export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

/** The text itself if it fits in `tokens`, or else its start and a note that says `truncated`. */
export function shorten(text: string, tokens: number): string {
  if (estimateTokens(text) <= tokens) return text;
  const note = `\n[truncated from ${text.length} characters]`;
  const room = Math.max(0, Math.floor(tokens) * BYTES_PER_TOKEN - note.length);
  // encodeInto stops before a character that would not fit whole.
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(room));
  return text.slice(0, read) + note;
}
