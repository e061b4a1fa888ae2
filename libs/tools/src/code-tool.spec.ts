import { Readable } from 'node:stream';
import { expect, test } from '@jest/globals';
import { z } from 'zod';
import { asJson } from './as-json.js';
import { defineCodeTool } from './code-tool.js';

function toolWith(value: z.ZodType) {
  const got: unknown[] = [];
  const run = (args) => void got.push(args.value);
  return {
    got,
    ...defineCodeTool({ name: 'a', description: 'A.', parameters: z.object({ value }), run }, () => 'here'),
  };
}

const MARCH = new Date('2026-03-01T00:00:00Z');

test.each([
  [z.coerce.date(), '2026-03-01', MARCH],
  [z.date(), '2026-03-01T00:00', MARCH],
  [z.array(z.object({ at: z.date().optional() })), [{ at: '2026-03-01T01:00:00+01:00' }, {}], [{ at: MARCH }, {}]],
  [z.coerce.date().nullable(), null, null],
  [z.bigint(), '9007199254740993', 9007199254740993n],
])('a tool gets the value that JSON lacks: %#', async (schema, value, expected) => {
  const tool = toolWith(schema);
  expect(tool.findProblem({ value })).toBeUndefined();
  await tool.run!({ value }, {} as never);
  expect(tool.got).toEqual([expected]);
});

test.each(['03/04/2026', 'next Tuesday', '2026-02-30', 5, null])(
  '%s is no date, though Zod might take it for one',
  (value) => {
    const tool = toolWith(z.coerce.date());
    expect(tool.parameters.properties).toEqual({ value: { type: 'string', format: 'date-time' } });
    expect(tool.findProblem({ value })).toContain('ISO 8601');
  },
);

const order: any = { id: 1, lines: [] };
order.lines.push({ order });
const shared = { a: 1 };

test.each([
  [order, '{"id":1,"lines":[{"order":"[Circular]"}]}'],
  [[shared, shared], '[{"a":1},{"a":1}]'],
  [new Map([['a', new Set([1n])]]), '{"a":["1"]}'],
  [new Map([[shared, 2]]), '[[{"a":1},2]]'],
  [
    { file: new Blob(['abc']), bytes: Buffer.from('ab') },
    '{"file":"[Blob of 3 bytes]","bytes":"[Uint8Array of 2 bytes]"}',
  ],
  [[Promise.resolve(), new WeakMap(), Readable.from([])], '["[Promise]","[WeakMap]","[Readable]"]'],
  [
    [MARCH, new URL('https://shop.example/'), new RangeError('No.')],
    '["2026-03-01T00:00:00.000Z","https://shop.example/",{"name":"RangeError","message":"No."}]',
  ],
  [Object.defineProperty({ a: 1 }, 'b', { enumerable: true, get: () => JSON.parse('') }), '{"a":1,"b":"[Unreadable]"}'],
  [undefined, 'null'],
])('any value is a result: %#', (value, json) => expect(asJson(value)).toBe(json));

test('objects that all point at each other end too', () => {
  const all = Array.from({ length: 30 }, () => ({ others: [] as unknown[] }));
  for (const each of all) each.others = all.filter((other) => other !== each);
  expect(asJson(all)).toContain('[Left out]');
});
