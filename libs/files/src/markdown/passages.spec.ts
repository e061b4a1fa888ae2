import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { passagesIn } from './passages.js';

it('passages are short and well formed, and lose only white space', () => {
  const piece = fc.tuple(
    fc.constantFrom('word ', 'End. ', '\n', '\n\n', '\n# Head\n', '😀', 'x', '好。', ' '),
    fc.nat(900),
  );
  const texts = fc
    .array(piece, { maxLength: 12 })
    .map((pieces) => pieces.map(([text, times]) => text.repeat(times)).join(''));
  const property = fc.property(texts, (document) => {
    const passages = [...passagesIn(document)].map(({ text }) => text);
    expect(passages.filter((text) => !text || text.length > 1500 || !text.isWellFormed())).toEqual([]);
    expect(passages.join('').replace(/\s/g, '')).toBe(document.replace(/\s/g, ''));
  });
  fc.assert(property, { seed: 1 });
});

it('a passage ends at a heading or a sentence, and knows the heading above it', () => {
  const passages = [...passagesIn(`# Kettles\n\n${'Keep it dry. '.repeat(150)}\n\n## Toasters\n\nNo forks.`)];
  expect(passages.map(({ heading, text }) => [heading, text.slice(0, 9), text.slice(-4)])).toEqual([
    ['', '# Kettles', 'dry.'],
    ['Kettles', 'Keep it d', 'dry.'],
    ['', '## Toaste', 'rks.'],
  ]);
});
