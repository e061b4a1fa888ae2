import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { z } from 'zod';
import { defineCodeTool } from '../code-tool.js';
import { compileSchema } from '../json-schema.js';
import { conform } from './conform.js';
import { offerable } from './offerable.js';

const text = { type: 'string' };

describe('the schema that the model is shown', () => {
  const order = { type: 'object', properties: { id: text }, required: ['id'] };
  const kind = (name) => ({ properties: { kind: { const: name }, [name]: text }, required: ['kind', name] });

  test.each([
    ['nothing', {}, { properties: {} }],
    ['nulls', { $schema: 'x', properties: null, required: null }, { properties: {} }],
    ['a reference', { $ref: '#/$defs/order', $defs: { order } }, order],
    ['a circle', { $ref: '#/$defs/a', $defs: { a: { $ref: '#/$defs/a' } } }, { properties: {} }],
    [
      'parts',
      { allOf: [order, { properties: { to: text } }] },
      { properties: { id: text, to: text }, required: ['id'] },
    ],
    [
      'a choice',
      { oneOf: [kind('post'), kind('fax')] },
      {
        properties: { kind: { anyOf: [{ enum: ['post'] }, { enum: ['fax'] }] }, post: text, fax: text },
        required: ['kind'],
      },
    ],
    ['a bare array', { properties: { ids: { type: 'array' } } }, { properties: { ids: { type: 'array', items: {} } } }],
  ])('is a plain object, given %s', (_, schema, shown) => {
    expect(offerable(schema)).toEqual({ type: 'object', ...shown });
  });

  test.each([
    [
      'an array deep inside',
      { anyOf: [{ type: ['array', 'null'] }] },
      { anyOf: [{ type: ['array', 'null'], items: {} }] },
    ],
    ['a tuple', { type: 'array', items: [text] }, { type: 'array', items: { anyOf: [text] } }],
    ['a bound that breaks a grammar', { ...text, minLength: 1, maxLength: 2000 }, { ...text, minLength: 1 }],
    ['a small bound', { ...text, maxLength: 1999 }, { ...text, maxLength: 1999 }],
    [
      'data that looks like a schema',
      { default: { type: 'array', maxItems: 5000 } },
      { default: { type: 'array', maxItems: 5000 } },
    ],
  ])('suits every provider, given %s', (_, declared, shown) => {
    expect(offerable({ properties: { maxLength: declared } }).properties).toEqual({ maxLength: shown });
  });
});

describe('an argument', () => {
  const integer = { type: 'integer' };
  const read = (value, declared, required: string[] = []) =>
    conform({ value }, { properties: { value: declared }, required, $defs: { integer } });

  test.each([
    ['25', integer, 25],
    [' -3 ', { $ref: '#/$defs/integer' }, -3],
    ['2.5', { anyOf: [{ type: 'number' }, { type: 'null' }] }, 2.5],
    ['2', { enum: [1, 2] }, 2],
    ['false', { type: 'boolean' }, false],
    ['True', { type: 'boolean' }, true],
    ['["1", 2]', { type: 'array', items: integer }, [1, 2]],
    [{ size: '2', note: null }, { properties: { size: integer, note: text } }, { size: 2 }],
    [['1', '2'], { type: 'array', prefixItems: [integer, text] }, [1, '2']],
  ])('%j is read in its declared type, %j', (given, declared, value) => {
    expect(read(given, declared)).toEqual({ value });
  });

  test.each([
    ['25', { type: ['integer', 'string'] }],
    ['25', {}],
    ['2.5', integer],
    ['007', integer],
    ['1,000', integer],
    ['1.000', integer],
    ['', integer],
    ['1e999', { type: 'number' }],
    ['9007199254740993', integer],
    ['[9007199254740993]', { type: 'array' }],
    ['yes', { type: 'boolean' }],
    [1, { type: 'boolean' }],
    [7, text],
    ['a, b', { type: 'array' }],
    [null, { type: ['string', 'null'] }],
    [null, {}],
  ])('%j is left as it is, given %j', (value, declared) => {
    expect(read(value, declared)).toEqual({ value });
  });

  test('that is null is dropped only if it is optional', () => {
    expect(read(null, integer)).toEqual({});
    expect(read(null, integer, ['value'])).toEqual({ value: null });
  });

  test('that fits its type never changes, under a schema that refers to itself', () => {
    const any = { $ref: '#/$defs/any' };
    const scalars = { type: ['string', 'number', 'boolean', 'null'] };
    const choices = [any, scalars, { type: 'array', items: any }, { type: 'object', additionalProperties: any }];
    const schema = { properties: { value: any }, $defs: { any: { anyOf: choices } } };
    const property = fc.property(fc.jsonValue(), (value) => {
      expect(JSON.stringify(conform({ value }, schema))).toBe(JSON.stringify({ value }));
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("a model's arguments can't make a check take long", () => {
  const endless = /^(\w+\s?)*$/;
  const declared = compileSchema({ properties: { id: { type: 'string', pattern: endless.source } } }, 'arguments');
  const parameters = z.object({ id: z.string().regex(endless) });
  const { findProblem: inCode } = defineCodeTool({ name: 'find', description: 'Find.', parameters, run: () => '' }, '');

  test.each([
    ['an HTTP tool', declared],
    ['a tool in code', inCode],
  ])('by a pattern of %s', (_, findProblem) => {
    expect(findProblem({ id: `${'a'.repeat(60)}!` })).toMatch(/takes over 100 ms/);
    expect(findProblem({ id: '!' })).toMatch(/pattern/);
    expect(findProblem({ id: 'two words' })).toBeUndefined();
  });

  test('by the number of values to convert', () => {
    const schema = { properties: { ids: { type: 'array', items: { type: 'integer' } } } };
    const ids = conform({ ids: Array(6000).fill('7') }, schema).ids as unknown[];
    expect([ids.length, ids[4900], ids[5100]]).toEqual([6000, 7, '7']);
  });
});
