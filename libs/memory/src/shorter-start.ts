/** A text of this many characters fits any embedding model, so its length is not why it was refused. */
const SAFE_LENGTH = 200;

/**
 * What to try after a text was refused, if anything. Some servers refuse a text that is too long for their model
 * instead of cutting it, each with an error of its own.
 */
export function shorterStartOf(text: string): string | undefined {
  return text.length > SAFE_LENGTH ? text.slice(0, Math.ceil(text.length / 2)) : undefined;
}
