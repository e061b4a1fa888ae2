import { expect, test } from '@jest/globals';
import { exactJson } from './printable.js';

test.each(['\u202e', '\u200b', '\u3164', '\ufe0f', '\u034f', '\u{e0100}', '\u0085'])(
  'an approver sees the invisible %j',
  (character) => {
    const shown = exactJson({ to: `a${character}b` });
    expect(shown).toMatch(/^[\n -~]+$/);
    expect(JSON.parse(shown)).toEqual({ to: `a${character}b` });
  },
);
