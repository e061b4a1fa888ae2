import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { type Candidate, rank } from './ranking.js';

const memory = (words = '', similarity: number | null = null, written = 0) => ({
  counts: words.split(' ').flatMap((word): Candidate['counts'] => (word ? [[word, 1]] : [])),
  length: 6,
  similarity,
  written,
});
const ranked = (query, memories, mean = 0, deviation = 0) =>
  rank({
    terms: query.split(' '),
    distinctiveTerms: query.match(/\d+/g) ?? [],
    baseline: { mean, deviation },
    candidates: memories.map((one, index) => ({ ...one, position: `${index}` })),
  });
const order = (query, memories, mean = 0, deviation = 0) =>
  ranked(query, memories, mean, deviation).map(({ position }) => Number(position));
const unrelated = (count) => Array.from({ length: count }, () => memory());

it('puts a clear keyword match above similarities that barely differ', () => {
  const others = [0.81, 0.8, 0.8, 0.79, 0.79, 0.78].map((similarity) => memory('', similarity));
  expect(order('48213', [memory('48213', 0.75), ...others], 0.75)[0]).toBe(0);
});

it.each([
  [0.5, 0.15, 0],
  [0.87, 0.76, 0.75],
])('puts a clear match of meaning (%d against %d) above a word that many share', (best, usual, baseline) => {
  const others = [0, 1, 2, 3, 4, 5].map((step) => memory('user', usual + step / 300));
  expect(order('user automobile', [memory('', best), ...others], baseline)[0]).toBe(0);
});

it.each([0, 0.75])('lists only what is clearly nearer than unrelated texts, whose cosine is %d', (baseline) => {
  const at = (share) => memory('', baseline + share * (1 - baseline));
  for (const count of [1, 3, 600]) {
    const others = Array.from({ length: count }, (_, index) => at(0.19 - (0.3 * index) / count));
    expect(order('a', others, baseline)).toEqual([]);
    expect(order('a', [at(0.4), ...others.slice(1)], baseline)).toEqual([0]);
  }
});

it('ignores a similarity that the model also gives to unrelated texts', () => {
  const memories = [memory('a', 0), memory('', 0.7)];
  expect([order('a', memories, 0, 0.05), order('a', memories, 0, 0.25)]).toEqual([[1, 0], [0]]);
});

it.each([
  ['one ordinary word', memory('a', 0), []],
  ['a faint likeness', memory('', 0.25), []],
  ['both', memory('a', 0.25), [0]],
  ['half of the query', memory('a b c', 0), [0]],
  ['a distinctive word', memory('7', 0), [0]],
  ['a word, and has no vector yet', memory('a'), [0]],
])('tells chance from a match when one of many memories shares %s', (_, candidate, expected) => {
  const others = Array.from({ length: 60 }, () => memory('', 0));
  expect(order('a b c d e 7', [candidate, ...others])).toEqual(expected);
  expect(order('a b c d e 7', [candidate, ...others.slice(0, 5)])).toEqual([0]);
});

it('lifts a weak match that was written beside a strong one, unless long after it', () => {
  const list = (written) => [
    memory('a b'),
    memory('b', null, written),
    ...unrelated(3),
    ...Array(6)
      .fill([memory('b'), ...unrelated(2)])
      .flat(),
  ];
  expect(order('a b', list(60)).slice(0, 4)).toContain(1);
  expect(order('a b', list(86_400)).at(-1)).toBe(1);
});

it('keeps the three best matches whatever lies around them, and lists nothing that does not match', () => {
  const words = fc.subarray(['a', 'b', 'c', 'd']).map((chosen) => chosen.join(' '));
  const property = fc.property(fc.array(words, { maxLength: 40, size: 'max' }), (texts) => {
    const together = ranked(
      'a b c d',
      texts.map((text) => memory(text)),
    );
    const apart = order(
      'a b c d',
      texts.map((text, index) => memory(text, null, index * 86_400)),
    );
    const [places, scores] = [together.map(({ position }) => Number(position)), together.map(({ score }) => score)];
    expect(places.slice(0, 3)).toEqual(apart.slice(0, 3));
    expect(places.toSorted((a, b) => a - b)).toEqual(texts.flatMap((text, index) => (text ? [index] : [])));
    expect(scores).toEqual(scores.toSorted((a, b) => b - a));
  });
  fc.assert(property, { seed: 1 });
});
