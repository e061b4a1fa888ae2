import 'reflect-metadata';
import { expect, test } from '@jest/globals';
import { Field, Nested, NestedList, QueryWhole, Text } from './fields.js';
import { InputPipe } from './input.pipe.js';

class ToolDto {
  @Text({ max: 10, trim: true }) name!: string;
  @Field({ optional: true }, { type: Object }) schema?: object;
}
class AgentDto {
  @Nested(ToolDto, { optional: true, nullable: true }) main?: ToolDto | null;
  @NestedList(ToolDto, { optional: true, max: 1000 }) tools?: ToolDto[];
}
class LimitQuery {
  @QueryWhole({}) limit?: number;
}

const read = (value, metatype: new () => object = AgentDto, type: 'body' | 'query' = 'body') =>
  new InputPipe().transform(value, { type, metatype });
function problemsIn(...input: Parameters<typeof read>) {
  try {
    read(...input);
    return [];
  } catch (error) {
    return (error as { details: { field: string; message: string }[] }).details;
  }
}

test('nested objects become their DTOs, and free-form JSON in them is untouched', () => {
  const schema = '{"constructor":{"name":" x "},"__proto__":{"a":1},"items":[{"constructor":1}]}';
  const agent = read({ main: null, tools: [{ name: ' add ', schema: JSON.parse(schema) }] }) as AgentDto;
  expect(agent.tools![0]).toBeInstanceOf(ToolDto);
  expect([agent.main, agent.tools![0]!.name]).toEqual([null, 'add']);
  expect(JSON.stringify(agent.tools![0]!.schema)).toBe(schema);
});

test.each([
  [{ main: {} }, 'main.name', 'must be a text'],
  [{ main: [{ name: 'a' }] }, 'main', 'must be an object'],
  [{ main: 'a' }, 'main', 'must be an object'],
  [{ main: { name: 'a', constructor: 1 } }, 'main.constructor', 'is not a known field'],
  [{ tools: [{ name: 'a' }, { name: 7 }] }, 'tools.1.name', 'must be a text'],
  [{ tools: [{ name: 'a', colour: 'red' }] }, 'tools.0.colour', 'is not a known field'],
  [{ tools: [[{ name: 'a' }]] }, 'tools', 'must be a list'],
  [{ tools: [null] }, 'tools', 'must be a list'],
  [{ tools: null }, 'tools', 'must be a list'],
])('%j is refused for %s', (body, field, why) => {
  expect(problemsIn(body)).toEqual([{ field, message: expect.stringContaining(`${field} ${why}`) }]);
});

test('only the first problems of a long list are named, and a longer list is not read', () => {
  expect(problemsIn({ tools: Array(1000).fill({}) })).toHaveLength(20);
  expect(problemsIn({ tools: Array(1001).fill({}) }).map(({ field }) => field)).toEqual(['tools']);
});

test("a query drops what is not declared, such as a host's own route parameter", () => {
  expect(read({ limit: '5', other: 'x' }, LimitQuery, 'query')).toEqual({ limit: 5 });
});
