import { createOpenAI } from '@ai-sdk/openai';
import { expect, test } from '@jest/globals';
import { z } from 'zod';
import { Database } from '#database';
import { callTool, say } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const ID = { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] };
const Ticket = z.object({
  hours: z.number().refine(async (hours) => hours % 2 === 0, 'must be even'),
  tags: z.array(z.string()).default([]),
});

const server = useServer({
  settings: { UTILITY_MODEL: undefined, MEMORY_EXTRACTION: 'true' },
  codeConfig: ({ model, outside }) => ({
    models: { own: { model: 'own-id', settings: { temperature: 1, topP: 0.5 } }, cheap: { model: 'scripted-utility' } },
    httpTools: {
      find: { description: 'Find.', url: `${outside.url}/find`, parameters: ID },
      '1st_page': {
        description: 'List.',
        url: `${outside.url}/list`,
        parameters: { type: 'object', properties: { 'page[size]': { type: 'integer' } } },
      },
      store: {
        description: 'Store.',
        url: `${outside.url}/store`,
        parameters: { type: 'object', additionalProperties: true },
      },
    },
    agents: {
      usual: { prompt: 'Help.', tools: ['find', '1st_page', 'store'], memory: false },
      bare: { tools: ['find'], askUser: false, memory: false },
      guided: {
        prompt: 'Help.',
        tools: ['find'],
        basePrompt: true,
        thought: true,
        grounding: 'declared',
        memory: false,
      },
      tuned: { model: 'own', settings: { temperature: 0, contextTokens: 1200 }, tools: ['find'] },
      thrifty: { model: 'own', utilityModel: 'cheap' },
      held: {
        model: createOpenAI({ baseURL: model.baseUrl, apiKey: 'key' }).chat('held-id'),
        tools: ['find'],
        memory: false,
      },
      typed: { outputSchema: Ticket, memory: false },
    },
  }),
});
const { model, outside, user } = server;

const open = async (agent: string, name: string | undefined = 'Named') =>
  (await user.expect(201, 'post', '/sessions', { agent, name: name || undefined })).id;
const rawCall = (name: string, args: object) => ({ calls: [{ name, arguments: JSON.stringify(args) }] });

test("by default a model gets the team's prompt and schemas, the date and ask_user, and its values are still traced", async () => {
  outside.on('POST /find', () => ({ body: 'Sent.' }));
  const script = model.on('Where is A-1001?', rawCall('find', { id: 'A-1001' }), say('Sent.'));
  const trace = await user.run(await open('usual'), script);
  const [request] = script.requests;
  expect([request!.system, request!.schemaOf('find')]).toEqual([
    expect.stringMatching(/^Help\.\n\nThe date and time: [^\n]+$/),
    ID,
  ]);
  expect(Object.keys(request!.schemaOf('ask_user').properties)).toEqual(['question']);
  expect(trace.calls).toMatchObject([
    { thought: null, grounding: null, provenance: [{ value: 'A-1001', source: { kind: 'user' } }] },
  ]);
});

test('with askUser off nothing of ours is left but the date, and a call of ask_user is unknown', async () => {
  const script = model.on('Hello.', rawCall('ask_user', { question: 'Who?' }));
  model.otherwise = () => say('Hi.');
  const trace = await user.run(await open('bare'), script);
  expect(script.requests[0]!.body.messages).toEqual([
    { role: 'system', content: expect.stringMatching(/^The date and time: [^\n]+$/) },
    { role: 'user', content: 'Hello.' },
  ]);
  expect([script.requests[0]!.tools.map(({ name }) => name), trace.errors]).toEqual([['find'], ['unknown_tool']]);
});

test('an agent can have our instructions, a thought and a label, where composed text runs and a guess does not', async () => {
  outside.on('POST /find', () => ({ body: 'Sent.' }));
  const labelled = (grounding) => callTool('find', { id: 'lost parcels', grounding });
  const script = model.on('Look.', labelled('assumed'), labelled('composed'), say('Done.'));
  expect((await user.run(await open('guided'), script)).errors).toEqual(['assumed', null]);
  expect(script.requests[0]!.system).toMatch(/.\n\nHelp\.\n/);
  expect(script.requests[0]!.schemaOf('find').required.toSorted()).toEqual(['grounding', 'id', 'thought']);
});

test('a tool gets its real names, and a "thought" of its own where it takes any name', async () => {
  for (const path of ['list', 'store']) outside.on(`POST /${path}`, () => ({ body: 'Done.' }));
  const script = model.on(
    'List.',
    rawCall('_1st_page', { page_size_: 5 }),
    rawCall('store', { thought: 'Mine.' }),
    say('Done.'),
  );
  const trace = await user.run(await open('usual'), script);
  expect(trace.calls.map(({ name }) => name)).toEqual(['1st_page', 'store']);
  expect(outside.requests.map(({ body }) => body)).toEqual([{ 'page[size]': 5 }, { thought: 'Mine.' }]);
});

test("an agent's settings reach its model and bound its results, and its own model does its chores", async () => {
  const chores: any[] = [];
  model.otherwise = (request) => (chores.push(request.body), say('{"facts": []}'));
  outside.on('POST /find', () => ({ body: 'word '.repeat(2000) }));
  const session = await open('tuned', '');
  const reply = (request) =>
    request.tools.length
      ? request.toolResults.length
        ? say('Done.')
        : rawCall('find', { id: 'A' })
      : model.otherwise!(request);
  const script = model.on('Find it.', reply);
  const trace = await user.run(session, script);
  expect(script.requests[0]!.body).toMatchObject({ model: 'own-id', temperature: 0, top_p: 0.5 });
  expect(trace.results[0].result).toHaveLength(900);
  await until('a title and an extraction', () => chores.length === 2);
  expect(chores).toMatchObject(Array(2).fill({ model: 'own-id', reasoning_effort: 'low' }));
});

test('utilityModel does the chores in its place', async () => {
  await user.run(await open('thrifty', ''), model.on('Hello.', say('Hi.')));
  await until('a title and an extraction', () => model.utilityRequests.length === 2);
  await until('the extraction to end', async () => !(await server.get(Database).query('TABLE outbox')).length);
});

test("an agent's own model of the AI SDK runs the loop, and no session can choose it", async () => {
  outside.on('POST /find', () => ({ body: 'Sent.' }));
  const trace = await user.run(await open('held'), model.on('Where?', rawCall('find', { id: 'A' }), say('Sent.')));
  expect(trace.payloads('llm_call')).toMatchObject(Array(2).fill({ model: 'held-id', tokens_used: 100 }));
  expect([trace.errors, trace.run.final_answer]).toEqual([[null], 'Sent.']);
  await user.expect(422, 'post', '/sessions', { model: (await user.get('/agents/held')).model });
});

test("a Zod schema is sent to the provider, its refinements are checked, and the output is Zod's", async () => {
  const script = model.on('Plan it.', say('{"hours": 3}'));
  let correction;
  model.otherwise = (request) => ((correction = request.prompt), say('{"hours": 4, "extra": true}'));
  const { run } = await user.run(await open('typed'), script);
  expect(script.requests[0]!.body.response_format.json_schema.schema).toMatchObject({ required: ['hours'] });
  expect(correction).toContain('hours: must be even');
  expect(run.output).toEqual({ hours: 4, tags: [] });
});
