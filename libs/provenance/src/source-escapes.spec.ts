import { expect, test } from '@jest/globals';
import { withoutEscapes } from './source-escapes.js';

test.each([
  ['ORD&hyphen;12&minus;34', 'ORD-12-34'],
  ['2&thinsp;million', '2\u202fmillion'],
  ['Ren&eacute;&#64;x.com?a=1&copy=2', 'René@x.com?a=1&copy=2'],
  ['{"to":"a\\/b\\u00e9\\tc"}', '{"to":"a/bé\nc"}'],
])('%s reads as %j', (raw, read) => expect(withoutEscapes(raw)).toBe(read));
