// What real models and services send, and the way to them through a proxy.
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { McpShop } from '../mcp/mcp-shop.js';
import { Collector } from '../support/collector.js';
import { textOf } from '../support/event-stream.js';
import { ForwardProxy } from '../support/forward-proxy.js';
import { callTool, callTools, say, toolCall } from '../support/model/index.js';
import { until } from '../support/until.js';
import { useServer } from '../support/use-server.js';

const server = useServer();
const { user, model, outside, sandbox } = server;
const proxy = new ForwardProxy();
const collector = new Collector();
const shop = new McpShop('http');

const parameters = {
  type: 'object',
  properties: { limit: { type: 'integer' }, cursor: { type: 'string' }, tags: { type: 'array' } },
};
const MANY = Array.from({ length: 128 }, (_, index) => `tool_${index}`);

function restart(settings = {}, { mcpServers = {}, moreTools = [] } = {}) {
  const tool = { description: 'List.', url: `${outside.url}/list`, parameters };
  const secure = { description: 'List.', url: `${outside.url.replace('http:', 'https:')}/list` };
  const many = Object.fromEntries(moreTools.map((name) => [name, tool]));
  sandbox.writeConfigFile({ httpTools: { list: tool, secure, ...many }, mcpServers, models: { 'gpt-5.6': {} } });
  return server.restart(settings);
}

beforeAll(() => Promise.all([proxy.start(), collector.start()]));
afterAll(() => Promise.all([proxy.stop(), collector.stop(), shop.remove()]));

const run = async (script, status = 'completed', fields = {}) =>
  user.run(await user.newSession(['calculator', 'web_search', 'list', 'secure']), script, status, fields);

describe.each(['chat', 'responses'])('a reply in the %s style', (style) => {
  beforeAll(() => restart({ OPENAI_API_STYLE: style }));

  it('that was cut off says so in its steps, its status and /v1', async () => {
    const script = model.on('Where?', () => say('Move the money to account', { isTruncated: true }));
    const trace = await run(script);
    expect(trace.run).toMatchObject({ final_answer: 'Move the money to account', truncated: true });
    expect(trace.steps.map(({ payload }) => payload.truncated)).toEqual([true, true]);

    const body = { model: await user.newSession(), messages: [{ role: 'user', content: script.message }] };
    const { choices } = await user.expect(200, 'post', '/v1/chat/completions', body);
    expect(choices[0].finish_reason).toBe('length');
    const streamed = await user.request('post', '/v1/chat/completions', { ...body, stream: true });
    expect(streamed.text).toContain('"finish_reason":"length"');
    expect((await run(model.on('Whole?', say('Yes.')))).run.truncated).toBe(false);
  });

  it('that was cut off is no output, even if it parses', async () => {
    const script = model.on('Count.', say('12', { isTruncated: true }));
    model.otherwise = () => say('125');
    const trace = await run(script, 'completed', { output_schema: { type: 'integer' } });
    expect(trace.run.output).toBe(125);
  });

  it('has its thinking kept out of the answer, the stream, the output and a question', async () => {
    const thinking = '<think>They want {"a": 1}. Or do they?</think>\n\n';
    const answer = await run(model.on('Hello.', say(`${thinking}Hi.`)));
    expect(answer.run.final_answer).toBe('Hi.');
    expect(textOf(await user.frames(answer.id))).toBe('Hi.');
    const output = await run(model.on('JSON.', say(`${thinking}{"a": 2}`)), 'completed', { output_schema: {} });
    expect(output.run.output).toEqual({ a: 2 });
    const question = await run(model.on('Weather.', say(`${thinking}Which city?`)), 'needs_input');
    expect(question.steps.at(-1).payload).toEqual({ question: 'Which city?' });
  });

  it('that is a call written as text is checked like any call', async () => {
    const written = (args) => say(`<tool_call>${JSON.stringify({ name: 'calculator', arguments: args })}</tool_call>`);
    const script = model.on(
      'What is 17 * 23?',
      written({ sum: '17 * 23', grounding: 'user' }),
      written({ expression: '17 * 23', grounding: 'user' }),
      say('391.'),
    );
    const trace = await run(script);
    expect(trace.errors).toEqual(['invalid_arguments', null]);
    expect(trace.results[1].result).toBe('391');
    expect(textOf(await user.frames(trace.id))).toBe('391.');
  });
});

describe('with no proxy', () => {
  beforeAll(() =>
    restart(
      { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' },
      { moreTools: MANY },
    ),
  );

  it('a translated question is an answer', async () => {
    await run(model.on('Translate: where is the station?', say('Où est la gare ?')), 'completed');
  });

  it('arguments run in their declared types, and the trace shows what ran', async () => {
    outside.on('POST /list', () => ({ body: 'Listed.' }));
    const trace = await run(model.on('List 25.', callTool('list', { limit: '25', cursor: null }), say('Done.')));
    expect(outside.requests.map(({ body }) => body)).toEqual([{ limit: 25 }]);
    expect(trace.calls[0].arguments).toEqual({ limit: 25 });
  });

  it.each([
    ['text/plain; charset=ISO-8859-15', Buffer.from([0x4d, 0xfc, 0x6c, 0x6c, 0x65, 0x72, 0xa4]), /^Müller€$/],
    ['text/plain; charset="utf-16le"', Buffer.from('Müller', 'utf16le'), /^Müller$/],
    ['text/plain; charset=utf8mb4', Buffer.from('Müller'), /^Müller$/],
    ['text/plain; charset=cp850', Buffer.from([0x4d, 0x81]), /unknown charset cp850/],
    ['image/png', Buffer.from('\x89PNG\r\n\x1a\n\0\0\0\rIHDR', 'latin1'), /^(?!.*IHDR).*image\/png.*16 bytes/],
  ])("a tool's body of the type %s is read as declared", async (type, body, expected) => {
    outside.on('POST /list', () => ({ body, headers: { 'content-type': type } }));
    const trace = await run(model.on('List.', callTool('list'), say('Done.')));
    expect(trace.results[0]).toMatchObject({ error: null, result: expect.stringMatching(expected) });
  });

  it("more tools than OpenAI takes are refused when the session is made, and only for OpenAI's models", async () => {
    const { error } = await user.expect(422, 'post', '/sessions', { model: 'gpt-5.6', tools_enabled: MANY });
    expect(JSON.stringify(error)).toContain('127');
    await user.newSession(MANY.slice(1), { model: 'gpt-5.6' });
    await user.newSession(MANY);
  });

  it("a query is cut to Tavily's 400 characters", async () => {
    outside.finds();
    await run(model.on('Search.', callTool('web_search', { query: 'tides '.repeat(100) }), say('None.')));
    expect(outside.requests[0].body.query).toHaveLength(400);
  });

  it("a model's span has its cached tokens", async () => {
    const trace = await run(model.on('Again.', say('Yes.', { usage: { cached: 64 } })));
    const [chat] = await collector.traceOf(trace.id);
    expect(Number(chat.attributes['gen_ai.usage.cache_read.input_tokens'])).toBe(64);
  });
});

describe('a proxy', () => {
  async function useEverything(settings) {
    await shop.bringUp();
    const exporter = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' };
    await restart({ ...exporter, OTEL_BSP_SCHEDULE_DELAY: '10', ...settings }, { mcpServers: { shop: shop.entry } });
    proxy.requests.length = 0;
    outside.finds();
    outside.on('POST /list', () => ({ body: 'Listed.' }));
    await user.expect(201, 'post', '/memory', { content: `Likes tides, ${Math.random()}.` });
    const calls = callTools(
      toolCall('list'),
      toolCall('web_search', { query: 'tides' }),
      toolCall('shop__stock', { item: 'tea' }),
    );
    const session = await user.newSession(['list', 'web_search', 'shop__stock']);
    const trace = await user.run(session, model.on('Use everything.', calls, say('Done.')));
    expect(trace.errors).toEqual([null, null, null]);
    await collector.traceOf(trace.id);
  }

  it('carries every outgoing request, with its credentials', async () => {
    await useEverything({ HTTP_PROXY: proxy.url.replace('//', '//ada:p%40ss@') });
    const expected = [
      `${model.baseUrl}/chat/completions`,
      `${model.baseUrl}/embeddings`,
      `${outside.url}/list`,
      `${outside.url}/search`,
      `${shop.url}/mcp`,
      `${collector.url}/v1/traces`,
    ];
    await until('every kind of request', () => expected.every((target) => proxy.targets.includes(target)));
    expect(new Set(proxy.requests.map(({ credentials }) => credentials))).toEqual(
      new Set([`Basic ${btoa('ada:p@ss')}`]),
    );
  });

  it.each(['example.com, 127.0.0.1', '127.0.0.0/8'])('is passed by with NO_PROXY=%s', async (NO_PROXY) => {
    await useEverything({ http_proxy: proxy.url, NO_PROXY });
    expect(proxy.targets).toEqual([]);
  });

  it('in HTTPS_PROXY is asked for a tunnel, and only for https', async () => {
    await restart({ HTTPS_PROXY: proxy.url });
    proxy.requests.length = 0;
    const trace = await run(model.on('Securely.', callTool('secure'), say('No.')));
    expect(trace.errors).toEqual(['failed']);
    expect(proxy.targets).toEqual([`CONNECT ${new URL(outside.url).host}`]);
  });
});
