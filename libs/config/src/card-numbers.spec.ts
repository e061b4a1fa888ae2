import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { withoutCardNumbers } from './card-numbers.js';
import { Redaction } from './redaction.js';

test.each([
  ['4242424242424242', '[card ending 4242]'],
  ['Amex 3782 822463 10005.', 'Amex [card ending 0005].'],
  ['5555-5555-5555-4444 12/28 123', '[card ending 4444] 12/28 123'],
  ['order 12 4111\u00a01111\u00a01111\u00a01111', 'order 12 [card ending 1111]'],
  ['order 5105 4539 1488 0343 6467', 'order [card ending 6467]'],
  ['4111111111111111 5555555555554444', '[card ending 1111] [card ending 4444]'],
  ['"a\\n2223003122003222"', '"a\\n[card ending 3222]"'],
])('%s is hidden', (text, shown) => expect(withoutCardNumbers(text)).toBe(shown));

test.each([
  '4242424242424241',
  '1700000000004',
  '0.4242424242424242',
  '424242424242424242424242',
  '+49 30 901820',
  '2026-03-01 2026-03-02',
])('%s is no card', (text) => expect(withoutCardNumbers(text)).toBe(text));

test('of the ten numbers that differ in their last digit, just one is a card, however it is spaced', () => {
  const start = fc.stringMatching(/^(4|51|37|6011|35)\d{17}$/);
  const property = fc.property(
    start,
    fc.integer({ min: 12, max: 18 }),
    fc.constantFrom('', ' ', '-'),
    (digits, length, gap) => {
      const numbers = [...'0123456789'].map((last) => digits.slice(0, length) + last);
      const shown = numbers.map((number) => withoutCardNumbers(number.replace(/\d{4}(?=\d)/g, `$&${gap}`)));
      expect(numbers.filter((number, place) => shown[place] === `[card ending ${number.slice(-4)}]`)).toHaveLength(1);
    },
  );
  fc.assert(property, { seed: 1 });
});

test("JSON's escapes hide nothing", async () => {
  const redaction = new Redaction(['card_numbers', (text) => text.replace(/\bPIN \d+/g, 'PIN')], 1);
  const json = String.raw`{"id":12345678901234567890,"a":"Called.\nPIN 12","b":"4242\u00a04242\u00a04242\u00a04242","c":"\u00e9"}`;
  expect(await redaction.text(json)).toBe(
    String.raw`{"id":12345678901234567890,"a":"Called.\nPIN","b":"[card ending 4242]","c":"\u00e9"}`,
  );
});

test('JSON stays JSON, in which a number that changes becomes a string', async () => {
  const json = '{"card":4111111111111111,"id":12345678901234567890,"sums":[1.5e3,-2]}';
  expect(await new Redaction(['card_numbers'], 1).text(json)).toBe(
    json.replace('4111111111111111', '"[card ending 1111]"'),
  );
});
