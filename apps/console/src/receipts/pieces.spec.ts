import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { excerptOf, piecesOf } from './pieces.js';

const marked = (text, ...wanted) =>
  piecesOf(text, wanted)
    .map((piece) => (piece.isFound ? `[${piece.text}]` : piece.text))
    .join('');

test.each([
  ['In 2015, 15.5 or 1.15 was 15.', ['15'], 'In 2015, 15.5 or 1.15 was [15].'],
  ['It weighs 40kg', ['40'], 'It weighs [40]kg'],
  ['ada@example.com, or ada', ['ada', 'ada@example.com'], '[ada@example.com], or [ada]'],
  ['(a+b)* twice', ['(a+b)*', ''], '[(a+b)*] twice'],
])('marks values in %s', (text, wanted, expected) => expect(marked(text, ...wanted)).toBe(expected));

test('the pieces always add up to the text', () => {
  const text = fc.string({ unit: fc.constantFrom('1', '.', 'a', ' ', '😀'), maxLength: 30 });
  fc.assert(
    fc.property(text, fc.array(text), (whole, wanted) => {
      expect(
        piecesOf(whole, wanted)
          .map((piece) => piece.text)
          .join(''),
      ).toBe(whole);
    }),
  );
});

test('an excerpt ends on whole words', () => {
  const text = 'A long preamble that nobody needs comes before A-1001, and a long postscript comes afterwards too.';
  expect(excerptOf(text, 'A-1001')).toBe('…that nobody needs comes before A-1001, and a long postscript comes…');
  expect(excerptOf(text, 'B-2')).toBeUndefined();
});
