import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { allAtOnce } from '../test/all-at-once.js';
import { receiptsForAnswer } from './answer-receipts.js';
import { valuesInAnswer } from './answer-values.js';
import { SourceIndex } from './source-index.js';

function trace(text, answer, echoOf?) {
  const index = new SourceIndex();
  allAtOnce(index.add({ text, source: { kind: 'system' }, echoOf }));
  return allAtOnce(receiptsForAnswer(allAtOnce(valuesInAnswer(answer)), (key) => index.find(key)));
}
const unsourced = (...args: Parameters<typeof trace>) =>
  trace(...args).flatMap(({ value, source }) => (source ? [] : value));

describe('an answer', () => {
  it.each([
    ['1500', 'R$ 1.500'],
    ['1500', '1.500 Stück'],
    ['{"price":1.799}', '1.799 € a litre'],
    ['1299', '1 299 kr'],
    ['1299.5', '1 299,50 €'],
    ['59.970000000000006', '$59.97'],
    ['+14155550132', 'Call (415) 555-0132.'],
    ['+14155550132', 'Call 415-555-0132.'],
    ['GB29NWBK60161331926819', 'Pay to gb29 nwbk 6016 1331 9268 19.'],
    ['certificate_7504069', 'Use certificate 7504069.'],
    ['ORD-55121', 'Order #55121 is late.'],
    ['credit_card_5537447', 'the Visa ending in **7447**'],
    ['credit_card_5537447', 'the card that ends with 537447'],
    ['4111 1111 1111 7447', 'Last four digits: 7447'],
    ['4111111111117447', 'Visa ****7447, or xxxx-xxxx-7447'],
    ['{"last_four":"7447"}', 'Visa xxxx7447'],
    ['DE89370400440532013447', 'Das Konto endet auf 3447.'],
    ['(555) 010-4477', 'the number ending in 77'],
    ['4521abc9f3e04d7788aa12bc4521abc9f3e04d77', 'commit 4521abc'],
    ['gift_card_123', 'with gift\\_card\\_123'],
    ['mia_li@example.com', 'to mia\\_li@example.com'],
    ['101 and 102', '{"prices":[101,102],"note":"first\\n101"}'],
    ['https://example.com/a', '[https://example.com/a](https://example.com/a)'],
  ])('has %s as a source for %j', (text, answer) => {
    expect(unsourced(text, answer)).toEqual([]);
    expect(unsourced('Nothing here.', answer)).not.toEqual([]);
  });

  it.each([
    ['credit_card_5537447', 'the card ending in 7448', '7448'],
    ['credit_card_5537447', 'the card ending in 637447', '637447'],
    ['credit_card_5537447', 'the card ending in 2079', '2079'],
    ['credit_card_5537447', 'You have 7447 points.', '7447'],
    ['250', 'Das macht 9 250 €.', '9 250'],
    ['2.5', 'Das macht 2.500 €.', '2.500'],
    ['+1 555 010 4477', 'Call +7 555 010 4477.', '+7 555 010 4477'],
    ['DE89 3704 0044 0532 0130 00', 'Pay DE89 0044 3704 0532 0130 00.', 'DE89 0044 3704 0532 0130 00'],
    ['ORD-1250', 'It costs $1250.', '1250'],
    ['ORD-1250', 'It costs 1250 euros.', '1250'],
    ['HAT136', '136 miles', '136'],
    ['4521abc9f3e04d7788aa12bc4521abc9f3e04d77', 'commit 4521abc8', '4521abc8'],
    ['nothing', 'You owe\n45. Pay soon.', '45'],
  ])('does not have %s as a source for %j', (text, answer, value) => expect(unsourced(text, answer)).toEqual([value]));

  it('has no source in the echo of an identifier that it shortens', () => {
    expect(unsourced('No card_5537447.', '5537447, ending in 7447', 'card_5537447')).toEqual(['5537447', '7447']);
  });

  const counted = (line) => Array.from({ length: 20 }, (_, index) => line(index + 1)).join('\n');

  it.each([
    counted((number) => `${number}. Fly.`),
    counted((number) => `**Step ${number}:** Fly.`),
    counted((number) => `| ${number} | Fly |`),
    counted((number) => `## ${number} Flights`),
    '### 1.1 Install',
    '### 1.1 npm\n\n### 1.2 yarn\n\nSee section 1.1.',
    '## 2.3 Configure\n\n2.3.1. Ports\n\n- 2.3.2 Hosts',
    '1. Install\n   1.1 Download\n   1.2) unpack\n2. Run\n   **2.1 Start**',
  ])('needs no source for its own numbering: %#', (answer) => expect(trace('', answer)).toEqual([]));

  it.each([
    '### 49.99 Per month',
    '## 1.5 GB plan',
    '1.1 million people',
    '## 2.5 EUR',
    '1.1 is the rate',
    '| 13 | Fly |',
  ])('needs one for the figure that begins %j', (answer) => expect(unsourced('', answer)).toHaveLength(1));

  it('has a receipt for each place, and one for an identifier in pieces', () => {
    expect(trace('ord-4471, 5550104477', '📦 ORD-4471, 555 010 4477 and ORD-4471')).toEqual([
      { value: 'ORD-4471', start: 3, end: 11, source: { kind: 'system', text: 'ord-4471' } },
      { value: '555 010 4477', start: 13, end: 25, source: { kind: 'system', text: '5550104477' } },
      { value: 'ORD-4471', start: 30, end: 38, source: { kind: 'system', text: 'ord-4471' } },
    ]);
  });

  it('places the values inside a link, and after an escape', () => {
    const answer = 'a\\_b https://shop.example/orders/55121';
    expect(trace('55121', answer)).toMatchObject([
      { start: 5, end: answer.length, source: null },
      { value: '55121', start: answer.indexOf('55121'), source: { kind: 'system' } },
    ]);
  });

  it('with too many values to trace does not pass as sourced', () => {
    expect(unsourced('77', '77; '.repeat(10_001))).toEqual(['77']);
  });

  it('is a source for itself, whatever it holds, and each receipt has a digit or a link', () => {
    const unit = fc.constantFrom(...'0123456789', ...' -_.,:/%#@()\n', 'K', 'ab', 'www.', '٣', '.com', '万', '😀');
    const property = fc.property(fc.string({ unit, maxLength: 30 }), (middle) => {
      const text = `Say ${middle}`;
      expect(unsourced(text, text)).toEqual([]);
      for (const { value } of trace('', text)) expect(value).toMatch(/[\d٣@]|www\.|\//);
    });
    fc.assert(property, { seed: 6, numRuns: 500 });
  });
});
