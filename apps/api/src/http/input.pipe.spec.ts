import 'reflect-metadata';
import { expect, test } from '@jest/globals';
import { Field, QueryWhole, Text } from './fields.js';
import { InputPipe } from './input.pipe.js';

class ToolDto {
  @Text({ max: 10, trim: true }) name!: string;
  @Field({ optional: true }, { type: Object }) schema?: object;
}
class LimitQuery {
  @QueryWhole({}) limit?: number;
}

const read = (value, metatype: new () => object = ToolDto, type: 'body' | 'query' = 'body') =>
  new InputPipe().transform(value, { type, metatype });
function problemsIn(...input: Parameters<typeof read>) {
  try {
    read(...input);
    return [];
  } catch (error) {
    return (error as { details: { field: string; message: string }[] }).details;
  }
}

test('a body becomes its DTO, and free-form JSON in it is untouched', () => {
  const schema = '{"constructor":{"name":" x "},"__proto__":{"a":1},"items":[{"constructor":1}]}';
  const tool = read({ name: ' add ', schema: JSON.parse(schema) }) as ToolDto;
  expect(tool).toBeInstanceOf(ToolDto);
  expect(tool.name).toBe('add');
  expect(JSON.stringify(tool.schema)).toBe(schema);
});

test.each([
  [{}, 'name', 'must be a text'],
  [{ name: 7 }, 'name', 'must be a text'],
  [{ name: 'a', constructor: 1 }, 'constructor', 'is not a known field'],
  [{ name: 'a', colour: 'red' }, 'colour', 'is not a known field'],
])('%j is refused for %s', (body, field, why) => {
  expect(problemsIn(body)).toEqual([{ field, message: expect.stringContaining(`${field} ${why}`) }]);
});

test("a query drops what is not declared, such as a host's own route parameter", () => {
  expect(read({ limit: '5', other: 'x' }, LimitQuery, 'query')).toEqual({ limit: 5 });
});
