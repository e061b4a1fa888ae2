import { beforeAll, describe, expect, it } from '@jest/globals';
import { callTool, httpError, say } from '../support/model/index.js';
import { SEARCH_SERVICES } from '../support/outside.server.js';
import { useServer } from '../support/use-server.js';

const server = useServer();
const { user, model, outside } = server;

/** The tool_result of one call. */
async function resultOf(name, args = {}) {
  const trace = await user.run(await user.newSession([name]), model.on('Go.', callTool(name, args), say('Done.')));
  return trace.results[0];
}

describe('calculator', () => {
  it.each([
    ['0.1 + 0.2', '0.3'],
    ['1 / 3', '0.333333333333333'],
    ['2 ^ 10', '1024'],
    ['-(2 + 3) * sqrt(16)', '-20'],
    ['0.15 * 3787000', '568050'],
    ['123456789 * 1000', '123456789000'],
  ])('gives %s as the bare number %s', async (expression, result) => {
    expect(await resultOf('calculator', { expression })).toMatchObject({ result, error: null });
  });

  it.each([
    ['division by zero', '1 / 0'],
    ['an imaginary result', 'sqrt(-1)'],
    ['an overflow', '9 ^ 9 ^ 9 ^ 9'],
    ['a huge factorial', '99999999999!'],
    ['a huge range', 'sum(1:99999999999)'],
    ['deep nesting', `${'('.repeat(3000)}1${')'.repeat(2999)}`],
    ['half an expression', '2 +'],
    ['JavaScript', 'process.pid'],
    ['a property', 'sqrt.constructor("return 1")()'],
    ['a definition', 'f(x) = f(x); f(1)'],
  ])('refuses %s', async (_, expression) => {
    expect((await resultOf('calculator', { expression })).error).toMatch(/^(failed|invalid_arguments)$/);
  });
});

describe('get_current_datetime', () => {
  it.each([undefined, 'Asia/Kathmandu'])('gives the time in the zone %s', async (timezone) => {
    const clock = () => new Date().toLocaleTimeString('en-GB', { timeZone: timezone ?? 'UTC', timeStyle: 'short' });
    const before = clock();
    const { result } = await resultOf('get_current_datetime', { timezone });
    expect(result).toMatch(new RegExp(`${before}|${clock()}`));
  });

  it('says so if it does not know the zone', async () => {
    const { result, error } = await resultOf('get_current_datetime', { timezone: 'Mars/Olympus' });
    expect(error).toMatch(/^(failed|invalid_arguments)$/);
    expect(result).toMatch(/time ?zone/);
  });
});

describe('summarise_text', () => {
  const text = 'The ferry left late. It rained all the way. Nobody minded.';

  it('asks the utility model, with the text and the word limit', async () => {
    model.utility = () => say('A wet, late crossing.');
    expect(await resultOf('summarise_text', { text, max_words: 37 })).toMatchObject({
      result: 'A wet, late crossing.',
      error: null,
    });
    expect(model.utilityRequests).toMatchObject([{ tools: [], body: { reasoning_effort: 'low' } }]);
    expect(model.utilityRequests[0]!.text).toContain(text);
    expect(model.utilityRequests[0]!.text).toContain('37');
  });

  it('fails if every model does, and the run goes on', async () => {
    model.utility = model.otherwise = () => httpError(400);
    expect((await resultOf('summarise_text', { text })).error).toBe('failed');
  });
});

const KEY = 'search-key-0123456789';
const query = 'tides & moons?';
const pages = [
  { title: 'Tide tables', url: 'https://example.com/tables', text: 'High water at 12:04.' },
  { title: 'Spring tides', url: 'https://example.org/spring', text: 'They follow the full moon.' },
];

describe('web_search with no key', () => {
  it("asks for Tavily's keyless allowance", async () => {
    outside.finds(...pages);
    expect((await resultOf('web_search', { query })).error).toBeNull();
    expect(outside.requests[0]!.headers['x-tavily-access-mode']).toBe('keyless');
    expect(outside.requests[0]!.headers).not.toHaveProperty('authorization');
  });
});

describe.each([
  {
    provider: 'tavily',
    asks: { headers: { authorization: `Bearer ${KEY}` }, body: { query, max_results: expect.any(Number) } },
    refusal: { status: 432, body: { detail: { error: `The plan of ${KEY} is spent.` } } },
  },
  {
    provider: 'brave',
    asks: { headers: { 'x-subscription-token': KEY }, query: { q: query, count: expect.any(String) } },
    refusal: { status: 429, body: { error: { detail: `${KEY} is over its limit.` } } },
  },
  {
    provider: 'searxng',
    asks: { query: { q: query, format: 'json' } },
    refusal: { body: { results: [], unresponsive_engines: [['duckduckgo', 'CAPTCHA']] } },
  },
])('web_search through $provider', ({ provider, asks, refusal }) => {
  beforeAll(() => server.restart({ SEARCH_PROVIDER: provider, SEARCH_API_KEY: KEY }));

  it("asks in the service's own way, and gives each page's title, address and text", async () => {
    outside.finds(...pages);
    const { result, error } = await resultOf('web_search', { query });
    expect(error).toBeNull();
    expect(outside.requests).toMatchObject([asks]);
    for (const part of pages.flatMap(Object.values)) expect(result).toContain(part);
  });

  it('says so if nothing is found', async () => {
    outside.finds();
    expect(await resultOf('web_search', { query })).toMatchObject({
      result: expect.stringMatching(/\bno(thing)?\b/i),
      error: null,
    });
  });

  it.each([
    ["the service's own refusal", refusal],
    ['a 403', { status: 403, body: 'Forbidden' }],
    ['a 500', { status: 500 }],
    ['a page that is not JSON', { body: '<html>Are you a robot?</html>' }],
    ['JSON of another shape', { body: { message: 'Welcome.' } }],
  ])('reports %s as a failure, without the key', async (_, reply) => {
    outside.on(SEARCH_SERVICES[provider].route, () => reply);
    const { result, error } = await resultOf('web_search', { query });
    expect(error).toBe('failed');
    expect(result).not.toContain(KEY);
  });
});
