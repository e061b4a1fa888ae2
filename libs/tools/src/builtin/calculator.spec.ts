import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { evaluate } from 'mathjs/number';
import { calculate } from './calculator.js';
import { describeTime } from './clock.js';
import { calculateDate } from './date-arithmetic.js';

test.each([
  ['0.1 + 0.2', '0.3'],
  ['2 ^ 3 ^ 2', '512'],
  ['2 ** 10', '1024'],
  ['-2 ^ 2', '-4'],
  ['15% * 3787000', '568050'],
  ['1 / 3', '0.333333333333333'],
  ['round(1.005, 2)', '1.01'],
  ['log(1000, 10)', '3'],
  ['max(1, 200, 3) × 5!', '24000'],
  ['-7 mod 3', '2'],
  ['50 mod 0.08', '0'],
  ['17 % (9 % 5)', '1'],
  ['200 * 15%', '30'],
  ['2 pi', '6.28318530717959'],
])('%s is %s', (expression, result) => {
  expect(calculate(expression)).toBe(result);
});

test.each([
  ['1 / 0', /finite/],
  ['1 / (1 / 0)', /finite/],
  ['sqrt(-1)', /finite/],
  ['99999999!', /finite/],
  ['max(1,000, 2)', /thousands/],
  ['1:1e12', /only numbers/],
  ['f(x) = f(x)', /only numbers/],
  ['"a"', /only numbers/],
  ['constructor', /only numbers/],
  ['import("fs")', /not supported/],
  ['sqrt(4, 9)', /number of arguments/],
])('%s is refused', (expression, message) => {
  expect(() => calculate(expression)).toThrow(message);
});

test.each([
  '7%(@)',
  '7 % -(@)',
  '7%abs(@)',
  '7%mod(@, 5)',
  '7%2^(@)',
  '7%[@]',
  '7%(@',
  '7%\n(@)',
  '(@)%',
  '7% % (@)',
  '(7#%\n%(@))',
])('%j, nested 60 deep, ends', (level) => {
  let expression = '4';
  for (let depth = 0; depth < 60; depth++) expression = level.replace('@', `9+${expression}`);
  let outcome: string;
  try {
    outcome = calculate(expression);
  } catch (error) {
    outcome = (error as Error).message;
  }
  expect(outcome).toMatch(/^-?[\d.]+$|finite|only numbers|Parenthesis/);
});

test('a % is a percentage or a remainder just where mathjs takes it for one', () => {
  // Whole and not zero, since mathjs has rules of its own for other remainders.
  const operand = fc.constantFrom('7', '30', '500%', '(9 % 5)', '(200%)', '-3', 'abs(800%)', 'max(1100%, 2)');
  const operator = fc.constantFrom('+', '-', '*', '%');
  const property = fc.property(operand, operator, operand, operator, operand, (...parts) => {
    expect(Number(calculate(parts.join(' ')))).toBeCloseTo(evaluate(parts.join(' ')), 8);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('any expression gives a finite number or an error', () => {
  const token = fc.constantFrom(...'1 9 0.5 1e308 + - * / ^ ! % ( ) , [ ] . sqrt( e x'.split(' '));
  const property = fc.property(fc.array(token, { minLength: 1, maxLength: 8 }), (tokens) => {
    let result;
    try {
      result = calculate(tokens.join(' '));
    } catch (error) {
      return typeof (error as Error).message === 'string';
    }
    return Number.isFinite(Number(result));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('the time is given in the zone that was asked for', () => {
  const time = new Date('2026-03-01T20:30:00Z');
  expect(describeTime(time, 'Asia/Dubai')).toBe('2026-03-02T00:30:00+04:00 (Monday, Asia/Dubai)');
  expect(describeTime(time, 'UTC')).toBe('2026-03-01T20:30:00+00:00 (Sunday, UTC)');
  expect(() => describeTime(time, 'Mars/Olympus')).toThrow(/IANA/);
});

test('days are added to a date, and counted between two', () => {
  const sums = [
    '2027-03-15 + 30 days',
    '2028-03-01 - 1 day',
    '2027-03-15+2 weeks',
    '2027-04-14 - 2027-03-15',
    '2027-03-15',
  ];
  expect(sums.map(calculateDate)).toEqual(['2027-04-14', '2028-02-29', '2027-03-29', '30', undefined]);
  expect(() => calculateDate('2027-02-30 + 1 day')).toThrow('no date');
});
