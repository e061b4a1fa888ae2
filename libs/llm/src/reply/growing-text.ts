import { cleanText } from '#core';

/** Clean text from fragments, any of which may end in the middle of a surrogate pair. */
export class GrowingText {
  text = '';
  private held = '';

  /** Returns what `text` gained. */
  add(fragment: string, isLast = false): string {
    const joined = this.held + fragment;
    const endsInHalf = !isLast && (joined.charCodeAt(joined.length - 1) & 0xfc00) === 0xd800;
    this.held = endsInHalf ? joined.slice(-1) : '';
    const gained = cleanText(endsInHalf ? joined.slice(0, -1) : joined);
    this.text += gained;
    return gained;
  }
}
