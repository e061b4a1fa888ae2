import { expect, test } from '@jest/globals';
import { bodyAsText } from './body-text.js';

test.each([
  'text/plain;charset="ISO-8859-1"',
  "text/plain; charset='iso-8859-1'",
  'text/plain; charset = iso-8859-1',
  'text/html; charset=iso-8859-1, text/html; charset=iso-8859-1',
])('a body is read in the charset of %s', (header) => {
  expect(bodyAsText(Buffer.from('Müller', 'latin1'), header)).toBe('Müller');
});
