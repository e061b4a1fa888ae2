import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { lenientCheck } from './parameters.js';
import { nameTools } from './tool-names.js';

describe('names', () => {
  test('are legal, unique, and the same in any order', () => {
    const unit = fc.constantFrom('a', '_', '.', ' ', 'é', '🙂', 'x'.repeat(30));
    fc.assert(
      fc.property(fc.uniqueArray(fc.string({ unit, minLength: 1, maxLength: 4 })), (own) => {
        const names = nameTools('shop', own, (name) => name === 'shop__a');
        for (const name of names.values()) expect(name).toMatch(/^shop__(?!a$)[\w-]{1,58}$/);
        expect(new Set(names.values()).size).toBe(own.length);
        expect(nameTools('shop', own.toReversed(), (name) => name === 'shop__a')).toEqual(names);
      }),
    );
  });

  test('that are legal already are kept', () => {
    expect([...nameTools('shop', ['a.b', 'a_b', 'c/d'], () => false).values()]).toEqual([
      expect.stringMatching(/^shop__a_b_[\da-f]{8}$/),
      'shop__a_b',
      'shop__c_d',
    ]);
  });
});

describe('arguments', () => {
  test('are checked against the schema as it was sent', () => {
    const check = lenientCheck({ oneOf: [{ required: ['id'] }, { required: ['email'] }] });
    expect([check({ id: 1 }), check({})]).toEqual([undefined, expect.stringMatching(/'id'.*'email'/)]);
  });

  test.each([
    ['draft-04', { type: 'number', minimum: 0, exclusiveMinimum: true }],
    ["another language's pattern", { type: 'string', pattern: '(?P<id>b)' }],
    ['a reference to outside', { $ref: 'http://127.0.0.1:1/id.json' }],
    ['a pattern that takes for ever', { type: 'string', pattern: '^(a+)+$' }],
  ])('are left to the server, given %s', (_, id) => {
    expect(lenientCheck({ type: 'object', properties: { id } })({ id: `${'a'.repeat(60)}!` })).toBeUndefined();
  });
});
