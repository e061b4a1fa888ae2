import { expect, it } from '@jest/globals';
import { runExample } from './run-example.js';
import { type ChatRequest, toolCall } from './scripted-model.js';

const SCRIPT = 'react-tool-calling.ts';
const thought = 'I need it.';

function functionsOf(request?: ChatRequest) {
  return (request?.tools ?? []).flatMap((tool) => (tool.type === 'function' ? [tool.function] : []));
}

it('shows narration as Reasoning and answers every call by its id', async () => {
  const tool_calls = [
    toolCall('a', 'search', { thought, query: 'Dubai population' }),
    toolCall('b', 'weather', { thought, city: 'Dubai', unit: 'fahrenheit' }),
    toolCall('c', 'time', { thought, timezone: null }),
  ];
  const { code, stdout, requests } = await runExample(SCRIPT, [{ content: 'Facts first.', tool_calls }, 'Done.']);
  expect(code).toBe(0);
  expect(stdout).toContain(
    `Reasoning: Facts first.\nThought: ${thought}\nAction: search\nAction Input: {"query":"Dubai population"}\nObservation: `,
  );
  expect(stdout).toMatch(/Final Answer: Done.\n$/);
  expect(requests[1]?.messages.slice(2)).toEqual([
    { role: 'assistant', content: 'Facts first.', tool_calls },
    { role: 'tool', tool_call_id: 'a', content: '[toy data] Dubai has a population of 3600000.' },
    { role: 'tool', tool_call_id: 'b', content: '[toy data] Dubai: 95°F, sunny.' },
    { role: 'tool', tool_call_id: 'c', content: expect.stringMatching(/\d\d:\d\d \(UTC\)$/) },
  ]);
});

it('turns unknown tools, bad arguments and an empty reply into observations', async () => {
  const tool_calls = [
    toolCall('a', 'search', '{"query": '),
    toolCall('b', 'search', 'null'),
    toolCall('c', 'constructor', { thought }),
    toolCall('d', 'search', { query: 'Dubai' }),
    toolCall('e', 'calculator', { thought, expression: 4 }),
    toolCall('f', 'weather', { thought, city: 'Dubai', unit: 'kelvin' }),
    toolCall('g', 'time', { thought, timezone: 'Mars' }),
  ];
  const { code, observations, requests } = await runExample(SCRIPT, [{ tool_calls }, { content: null }, 'Done.']);
  const causes = [
    'malformed arguments',
    'malformed arguments',
    'unknown tool "constructor"',
    '"thought" is required',
    '"expression" must be a string',
    '"unit" must be one of',
    'Mars',
    'malformed reply',
  ].map((cause) => expect.stringContaining(cause));
  expect(code).toBe(0);
  expect(observations).toEqual(causes);
  expect(requests[2]?.messages.slice(3).map(({ content }) => content)).toEqual(causes);
  expect(requests[1]?.messages[2]).toHaveProperty('tool_calls.0.function.arguments', '{}');
});

it('requires a thought and leaves optional properties optional by default', async () => {
  const [request] = (await runExample(SCRIPT, ['Done.'])).requests;
  expect(request).not.toHaveProperty('parallel_tool_calls');
  expect(functionsOf(request).map(({ name, strict, parameters }) => [name, strict, parameters?.required])).toEqual([
    ['search', undefined, ['thought', 'query']],
    ['calculator', undefined, ['thought', 'expression']],
    ['weather', undefined, ['thought', 'city']],
    ['time', undefined, ['thought']],
  ]);
});

it('follows --strict, --no-parallel and --show-schemas', async () => {
  const { stdout, requests } = await runExample(SCRIPT, ['Done.'], {
    args: ['--strict', '--no-parallel', '--show-schemas'],
  });
  const functions = functionsOf(requests[0]);
  expect(functions).toHaveLength(4);
  for (const { strict, parameters } of functions) {
    expect(strict).toBe(true);
    expect(parameters).toMatchObject({
      additionalProperties: false,
      required: Object.keys(parameters?.properties ?? {}),
    });
  }
  expect(functions[2]?.parameters?.properties).toMatchObject({
    city: { type: 'string' },
    unit: { type: ['string', 'null'], enum: ['celsius', 'fahrenheit', null] },
  });
  expect(requests[0]?.parallel_tool_calls).toBe(false);
  expect(stdout).toContain(JSON.stringify(requests[0]?.tools, null, 2));
});
