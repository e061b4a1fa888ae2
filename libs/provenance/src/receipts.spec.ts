import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { allAtOnce } from '../test/all-at-once.js';
import { valuesInArguments } from './argument-values.js';
import { receiptsFor } from './receipts.js';
import { SourceIndex } from './source-index.js';

function trace(text, args, echoOf?) {
  const index = new SourceIndex();
  allAtOnce(index.add({ text, source: { kind: 'system' }, echoOf: echoOf && JSON.stringify(echoOf) }));
  return receiptsFor(allAtOnce(valuesInArguments(args)), (key) => index.find(key));
}
const unsourced = (...args: Parameters<typeof trace>) =>
  trace(...args).flatMap(({ value, source }) => (source ? [] : value));
const check = (property) => fc.assert(property, { seed: 6, numRuns: 300 });

describe('a text is a source', () => {
  it.each([
    ['Bitte 2.500 € überweisen', 2500],
    ['Bitte 2.500 an Max', 2500],
    ['Pague R$ 1.500', 1500],
    ['EUR2.500', 2500],
    ['kr. 1.299', 1299],
    ['KWD 2.500', 2.5],
    ['1 299 kr', 1299],
    ['1\u00a0299 points', 1299],
    ['2027-03-15 1 299 kr', 1299],
    ['59.970000000000006', 59.97],
    ['59.97', 59.970000000000006],
    ['59.970001220703125', 59.97],
    ['0.7999999999999999', 0.8],
    ['+14155550132', '(415) 555-0132'],
    ['(415) 555-0132', '+14155550132'],
    ['415-555-0132', '+1 415 555 0132'],
    ['020 7946 0958', '+442079460958'],
    ['+4930123456', '030/123456'],
    ['Rp1.500', 1500],
    ['tel:+14155550132', 4155550132],
    ['+44 20 7946 0958', '020 7946 0958'],
    ['+44 (0)20 7946 0958', '+442079460958'],
    ['0049 30 1234567', '030 1234567'],
    ['+33612345678', '06 12 34 56 78'],
    ['415.555.0132', '4155550132'],
    ['gb29 nwbk 6016 1331 9268 19', 'GB29NWBK60161331926819'],
    ['to be68 5390 0754 7034 from me', 'BE68539007547034'],
    ['mt84 malt 0110 0001 2345 mtlc ast0 01s', 'MT84MALT011000012345MTLCAST001S'],
    ['A-1-12', 'A112'],
    ['A112', 'A-1-12'],
    ['at 10.0.1.15:8080', '10.0.1.15'],
    ['There are 3,787,000 people.', 3787000],
    ['1,00,000 rupees', 100000],
    ['1.234,50 €', 1234.5],
    ['12,50 €', 12.5],
    ['3 787 000 habitants', '3787000'],
    ['about 3.7 million', 3700000],
    ['a 45k salary', 45000],
    ['Take 15% off.', 0.15],
    ['Take 15% off.', 15],
    ['a rate of 0.15', '15%'],
    ['fifteen percent', 0.15],
    ['two thousand three hundred and forty-five', 2345],
    ['It costs $255.00.', 255],
    ['USD250', 250],
    ['a 30-day trial', 30],
    ['23kg', 23],
    ['23 kilos', '23kg'],
    ['-114.0', -114],
    ['0.0000001', 1e-7],
    ['1.5e+21', 1.5e21],
    ['born 1990-04-05', 1990],
    ['between 100 and 200', '100-200'],
    ['What is 500-120-30?', '500 - 120 - 30'],
    ['{"prices":[101,102,103]}', 102],
    ['kettle,17,250,blue', 250],
    ['{"note":"first\\nORD-55121"}', 'ORD-55121'],
    ['{"id":90071992547409931234}', '90071992547409931234'],
    ['Please refund ord-55121.', 'ORD55121'],
    ['order W2378156', '#W2378156'],
    ['flight HAT 136', 'HAT136'],
    ['flight HAT136', 'HAT 136'],
    ['INV/2024/0012', 'INV-2024-0012'],
    ['Call (555) 010-4477.', '5550104477'],
    ['5550104477', '(555) 010-4477'],
    ['DE89 3704 0044 0532 0130 00', 'DE89370400440532013000'],
    ['GB29 NWBK 6016 1331 9268 19', 'GB29NWBK60161331926819'],
    ['GB29NWBK60161331926819', 'GB29 NWBK 6016 1331 9268 19'],
    ['+1 (555) 010-4477', '5550104477'],
    ['Room 17 020 7946 0958 9am-5pm', '020 7946 0958'],
    ['INV/2024/12 3 items', 'INV/2024/12'],
    ['4111 1111 1111 1111 12/27', '4111111111111111'],
    ['Rs.500', 500],
    ['+15550104477', '+1 555 010 4477'],
    ['555 010 4477\n555 010 4478', '5550104478'],
    ['CPF 123.456.789-09', '12345678909'],
    ['12345678909', '123.456.789-09'],
    ['12.345.678/0001-95', '12345678000195'],
    ['00:1A:2B:3C:4D:5E', '00-1a-2b-3c-4d-5e'],
    ['ORD\u201155121', 'ORD-55121'],
    ['ORD-55121', 'ORD–55121'],
    ['order 55121.Please refund it', '55121'],
    ['Bestellnr.55121', '55121'],
    ['3f0c1c0e-8a55-4c7b-9d0a-6b1f0d5f2a41.pdf', '3f0c1c0e-8a55-4c7b-9d0a-6b1f0d5f2a41'],
    ['v1.2.3', '1.2.3'],
    ['at src/app.ts:14:30', 14],
    ['1\u202f234,56 €', 1234.56],
    ['2 150.00', 150],
    ["CHF 1'250.50", 1250.5],
    ['Überweise 1.500 €', 1500],
    ['0,125 kg', 0.125],
    ['EUR1,250.00', 1250],
    ['１，５００円', 1500],
    ['15％', 0.15],
    ['15MG', '15 mg'],
    ['1,500,000', '1.5 million'],
    ['http://db.example:8080/x', 8080],
    ['s3://bucket/key', 's3://bucket/key'],
    ["{'url':'https://example.com/a','n':1}", 'https://example.com/a'],
    ['https://example.com/a,https://example.com/b', 'https://example.com/b'],
    ['订单12345号', '12345'],
    ['الطلب ٥٥١٢١', '55121'],
    ['I am Mia.Li@Example.com.', 'mia.li@example.com'],
    ['mia_li_3668@example.com', 'mia_li_3668'],
    ['See [this](https://example.com/A?x=1).', 'https://example.com/a?x=1'],
    ['予算は3万円です', 30000],
    ['30000', '3万円'],
    ['1.5億円', 150000000],
    ['3千万', 30000000],
    ['3万5千円', 35000],
    ['1億2,000万円', 120000000],
    ['2億3千5百万', 235000000],
    ['3万5000元', 35000],
    ['3만 5000원', 35000],
    ['2,5 Mio Euro', 2500000],
    ['2,5Mio', 2500000],
    ['1,2 Mrd. €', 1200000000],
    ['3 millions d’euros', 3000000],
    ['40 mil pesos', 40000],
    ['2 mil millones', 2000000000],
    ['5 млн руб.', 5000000],
    ['15 Prozent', 0.15],
    ['1&nbsp;234,50&euro;', 1234.5],
    ['mia&#64;example.com', 'mia@example.com'],
    ['<a href="https://example.com/t?a=1&amp;b=2">', 'https://example.com/t?a=1&b=2'],
    ['&lt;https://example.com/t?a=1&#x26;b=2&gt;', 'https://example.com/t?a=1&b=2'],
    ['https://example.com/t?a=1&b=2', 'https://example.com/t?a=1&amp;b=2'],
    ['https://example.com/caf%C3%A9', 'https://example.com/café'],
    ['https://example.com/', 'https://example.com'],
    ['See www.example.com/help.', 'www.example.com/help'],
    ['See www.example.com/help.', 'https://www.example.com/help'],
    ['https://example.de/hilfe', 'example.de/hilfe'],
    ['www.example.com', 'WWW.example.com'],
    ['example.com/orders/55121', 55121],
    ['https://shop.example/orders/55121?q=a%20ORD-77', '55121 and ORD-77'],
  ])('%s for %j', (text, value) => {
    expect(unsourced(text, { value })).toEqual([]);
    expect(unsourced('Nothing here.', { value })).not.toEqual([]);
  });
});

describe('a text is no source', () => {
  it.each([
    ['Bitte 2.500 € überweisen', 2.5],
    ['R$ 1.501', 1.501],
    ['{"weight":2.500}', 2500],
    ['2500', '2.500'],
    ['9 250 €', 250],
    ['250', '9 250'],
    ['59.9700001', 59.97],
    ['10.0.1.15', '10.0.11.5'],
    ['192.168.1.115', '192.168.11.15'],
    ['v10.15.7', '101.5.7'],
    ['A-1-12', 'A-11-2'],
    ['+14155550132', '(416) 555-0132'],
    ['+14155550132', '+44 415 555 0132'],
    ['(415) 555-0132', '+44 415 555 0132'],
    ['020 7946 0958', '+492079460958'],
    ['4155550132', '+1 415 555 0132'],
    ['19,99 €', 99],
    ['1500', '1,5'],
    ['2.500,- bitte', 2.5],
    ['{"count":9,"price":250}', '9 250'],
    ['2001:db8::1:15', '2001:db8::11:5'],
    ['gb29 nwbk 6016 1331 9268 19', 'GB29NWBK601613319268'],
    ['15.00', 1500],
    ['1500', '15.00'],
    ['3,787,000', 787],
    ['10-20', 1020],
    ['5 m', 5000000],
    ['2024-05-20', 20],
    ['ORD-55121', '55121'],
    ['ORD-55121', 'ORD-5512'],
    ['55121', 'ORD-55121'],
    ['2134', '02134'],
    ['15', '15 million'],
    ['5', '5 thousand'],
    ['1.5 million', '1.5 billion'],
    ['gate 14B', '14K'],
    ['seat 14a', '14c'],
    ['commit 4521abc', '4521fed'],
    ['nothing', '9abcdef'],
    ['account 12345-6', '12345-7'],
    ['+1 555 010 4477', '+7 555 010 4477'],
    ['06 12 34 56 78', '06 12 34 56 07'],
    ['INV/2024/12', 'INV/2024/11'],
    ['10\n250', 10250],
    ['1.500 kg', 1500],
    ['3万円', 300000],
    ['3', '3万'],
    ['3万5千円', 30000],
    ['3千克', 3000],
    ['5 miles', 5000],
    ['it&#8217;s', 8217],
    ['www.example.com/help', 'www.example.com/refunds'],
    ['example.com/help', 'example.com/refunds'],
    ['example.com', 'www.example.org'],
    ['https://example.com/a', 'http://example.com/a'],
    ['https://example.com/a%2Fb', 'https://example.com/a/b'],
    ['certificate_7504069', '7504069'],
    ['ftp://example.com/a', 'ftp://example.com/b'],
    ['90071992547409931234', '90071992547409931235'],
    ['555, then 010, then 4477', '555-010-4477'],
    ['mia.li@example.com', 'miali@example.com'],
    ['https://example.com/a-b', 'https://example.com/ab'],
    ['https://example.com/a', "https://example.com/a'b"],
  ])('%s for %j', (text, value) => expect(unsourced(text, { value })).toEqual([String(value)]));

  it.each(['ORD-55120', 'ord 55120', 'ORD55120'])('for %s, which it only repeats', (echo) => {
    const args = { id: 'ORD-55120', amount: 305 };
    expect(unsourced(`${echo} costs 305.`, args, { id: 'ORD-55120' })).toEqual(['ORD-55120']);
  });
});

describe('the arguments', () => {
  it.each([
    { count: 12, change: -3, weight: '5kg', nth: 'the 21st', flag: true, none: null, words: 'Plain words.' },
    { line2: 'prices in 2023', a: 'Q1 2024', b: '2024-W21', c: '3-1', d: 'a 5-star hotel', e: '00:00 to 23:59:59' },
    { a: 'Node.js/Express, and/or src/main.py', b: 'README.md on example.com', c: '5 km/h' },
    { birthYear: 1990, day: 25, query: 'population of Dubai 2024' },
  ])('need no source for %j', (args) => expect(trace('', args)).toEqual([]));

  it.each([
    [{ count: 13, half: 0.5, amount: 2024, days: 25, budget: '5k' }, ['13', '0.5', '2024', '25', '5k']],
    [{ price_per_hour: 20, salaryPerYear: 2000, id: '20240520' }, ['20', '2000', '20240520']],
    [{ expression: '350-122' }, ['350', '122']],
    [{ phone: '350-122' }, ['350-122']],
    [{ text: 'max(100,200) + log10(1e-7) * 2' }, ['100', '200', '1e-7']],
    [{ text: '0.15 * 3,787,000' }, ['0.15', '3,787,000']],
    [{ url: 'https://shop.example/orders/99999' }, ['https://shop.example/orders/99999', '99999']],
    [{ code: '4-11-9', batch: '2024-05-20-001' }, ['4-11-9', '2024-05-20-001']],
  ])('%j hold %j', (args, values) => expect(unsourced('', args)).toEqual(values));

  it('are cited by pointer, with the spelling of the source', () => {
    expect(trace('2 of sku-1042 for 1,200', { 'a/b~': [{ 'SKU-1042': 2, price: 1200 }] })).toEqual([
      { path: '/a~1b~0/0/SKU-1042', value: 'SKU-1042', source: { kind: 'system', text: 'sku-1042' } },
      { path: '/a~1b~0/0/SKU-1042', value: '2', source: { kind: 'system' } },
      { path: '/a~1b~0/0/price', value: '1200', source: { kind: 'system', text: '1,200' } },
    ]);
  });

  it('do not multiply a huge key by the values under it', () => {
    const receipts = trace('', { ['k'.repeat(60_000)]: Array.from({ length: 5000 }, (_, index) => index + 100) });
    expect(receipts.map(({ value }) => value)).toEqual(['100', '101']);
  });

  it('list at most 1,000 values, and never drop the one with no source', () => {
    const ids = Array.from({ length: 1500 }, (_, index) => `id${index}`);
    const receipts = trace(ids.join(', '), { ids: [...ids, 'id9999'] });
    expect([receipts.length, receipts[0]!.value]).toEqual([1000, 'id9999']);
  });
});

describe('for any value', () => {
  it('an identifier is found in any case and punctuation, and not with a digit changed', () => {
    const mark = fc.constantFrom('', '-', '_');
    const digits = fc.integer({ min: 100, max: 1e9 });
    check(
      fc.property(fc.stringMatching(/^Q[A-Z]{1,5}$/), digits, mark, mark, (letters, number, said, sent) => {
        const text = JSON.stringify({ note: `It is ${letters.toLowerCase()}${said}${number}.` });
        const [real, twin] = [number, number + 1].map((end) => `${letters}${sent}${end}`);
        expect(unsourced(text, { real, twin })).toEqual([twin]);
      }),
    );
  });

  it('an amount is found however it is grouped, and not a hundred times over', () => {
    check(
      fc.property(fc.integer({ min: 1301, max: 1e12 }), fc.constantFrom('en-US', 'en-IN', 'de-DE'), (cents, locale) => {
        const text = `Total: ${(cents / 100).toLocaleString(locale, { minimumFractionDigits: 2 })}.`;
        expect(unsourced(text, { amount: cents / 100, cents })).toEqual([String(cents)]);
      }),
    );
  });

  it('a text is a source for itself, its echo is none, and each value is a piece of it', () => {
    const unit = fc.constantFrom(
      ...'0123456789',
      ...' -_.,:/%#@()',
      'e',
      'K',
      'ab',
      'http://',
      '٣',
      '.com',
      'May ',
      'www.',
      '万',
      '千',
    );
    check(
      fc.property(fc.string({ unit, maxLength: 30 }), (middle) => {
        const text = `Say ${middle}`;
        expect(unsourced(text, { text })).toEqual([]);
        expect(trace(text, { text }, { text }).filter(({ source }) => source)).toEqual([]);
        for (const { value } of trace('', { text })) expect(text).toContain(value);
      }),
    );
  });
});

describe('limits', () => {
  it('a call with too many values to trace does not pass as sourced', () => {
    expect(unsourced('Only 77.', { ids: [...Array(10_000).fill(77), 78] })).toEqual(['more than 10000 values']);
  });

  it('an index forgets its oldest mentions at its cap', () => {
    const index = new SourceIndex(9_000_000);
    for (let number = 100; number < 130; number++)
      allAtOnce(index.add({ text: `${number}`.padEnd(1e6), source: { kind: 'system' } }));
    expect(['100', '125', '129'].map((key) => index.find(key)?.text)).toEqual([undefined, '125', '129']);
    expect(index.bytes).toBeLessThan(9_000_000);
  });
});
