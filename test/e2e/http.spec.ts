import { beforeAll, describe, expect, it } from '@jest/globals';
import type { Json } from '../support/json.js';
import { callTool, say } from '../support/model/index.js';
import { assertRefused } from '../support/refusal.js';
import { useServer } from '../support/use-server.js';

const server = useServer();
const { guest, user, model, outside } = server;

describe('every response', () => {
  it("carries the caller's request id if it is well-formed, and otherwise a new one", async () => {
    const idFor = async (given) =>
      (await guest.request('get', '/health').set('X-Request-ID', given)).headers['x-request-id'];
    expect(await idFor('order_7.retry-2')).toBe('order_7.retry-2');
    for (const given of ['', 'two words', 'x'.repeat(129)]) expect(await idFor(given)).toMatch(/^[\w.-]{8,128}$/);
  });

  it('from /health is ok with no token', async () => {
    expect(await guest.get('/health')).toEqual({ status: 'ok' });
  });
});

describe('bad input', () => {
  let path;
  beforeAll(async () => {
    path = `/sessions/${await user.newSession()}/run`;
  });

  it('to an unknown route is a 404', () => assertRefused(user.request('get', '/nowhere'), 404));

  it('that is not JSON is a 400', () => assertRefused(user.request('post', path).type('json').send('{"message'), 400));

  it('over 1 MiB is a 413', () => assertRefused(user.request('post', path, { message: 'x'.repeat(2 ** 20) }), 413));

  it('with no body names the missing field', () => assertRefused(user.request('post', path), 422, 'message'));

  it('that is a list, or deeply nested, is refused', async () => {
    for (const body of ['[]', `{"message":${'['.repeat(20_000)}${']'.repeat(20_000)}}`]) {
      expect([400, 422]).toContain((await user.request('post', path).type('json').send(body)).status);
    }
  });

  it.each([
    ['an empty message', { message: '' }, 'message'],
    ['a null message', { message: null }, 'message'],
    ['a message that is a number', { message: 5 }, 'message'],
    ['a message of 100,001 characters', { message: 'x'.repeat(100_001) }, 'message'],
    ['no iterations', { max_iterations: 0 }, 'max_iterations'],
    ['half an iteration', { max_iterations: 1.5 }, 'max_iterations'],
    ['an unknown on_busy', { on_busy: 'shout' }, 'on_busy'],
    ['an unknown field', { temperature: 1 }, 'temperature'],
  ])('with %s names the field', (_, fields, field) =>
    assertRefused(user.request('post', path, { message: 'Hello.', ...fields }), 422, field),
  );

  it('with several bad fields names them all', async () => {
    const { details } = await assertRefused(user.request('post', '/sessions', { name: 1, memory: 'yes' }), 422);
    expect([...new Set(details.map(({ field }) => field))].sort()).toEqual(['memory', 'name']);
  });

  it('with 100,000 unknown fields names the first few, and cuts a long name', async () => {
    const names = ['x'.repeat(5000), ...Array.from({ length: 99_999 }, (_, index) => `_${index.toString(36)}`)];
    const body = Object.fromEntries(names.map((name) => [name, 0]));
    const { error } = await guest.expect(422, 'post', '/auth/register', body);
    expect(error.message).toMatch(/^x{100}… is not a known field; _0 .* _3 .* 99995 more/);
    expect(JSON.stringify(error).length).toBeLessThan(2000);
  });

  it.each(['0', '-1', '1.5', 'many', '1&limit=2', '1e30'])('with limit=%s names the parameter', (limit) =>
    assertRefused(user.request('get', `/sessions?limit=${limit}`), 422, 'limit'),
  );
});

describe('awkward text', () => {
  it('of 100,000 characters is a valid message', async () => {
    const script = model.on('é'.repeat(100_000), say('That is long.'));
    expect((await user.run(await user.newSession(), script)).run.final_answer).toBe('That is long.');
  });

  it('has U+0000 and half characters replaced, from a user, a model and a tool', async () => {
    const [raw, clean] = ['a\0b\ud83dc', 'a\ufffdb\ufffdc'];
    outside.finds({ title: 'Odd', url: 'https://example.com/odd', text: raw });
    const script = model.on(
      clean,
      callTool('web_search', { query: raw }),
      say(`${raw} 🙂 \\u0000`, { pieceLength: 1 }),
    );
    const session = await user.newSession(['web_search'], { name: raw, system_prompt: raw });
    const trace = await user.run(session, raw);

    expect(script.requests[0]!.system).toContain(clean);
    expect(trace.calls[0].arguments).toEqual({ query: clean });
    expect(trace.results[0].result).toContain(clean);
    expect(trace.run.final_answer).toBe(`${clean} 🙂 \\u0000`);
    expect((await user.get(`/sessions/${session}`)).name).toBe(clean);
    expect((await user.expect(201, 'post', '/memory', { content: raw })).content).toBe(clean);
    expect((await user.get('/memory/search?q=a%00b'))[0].content).toBe(clean);
  });
});

describe('the API reference', () => {
  let document;
  let operations: Json[];
  beforeAll(async () => {
    document = await guest.get('/openapi.json');
    operations = Object.entries<Json>(document.paths).flatMap(([path, methods]) =>
      Object.entries<Json>(methods).map(([method, operation]) => ({
        route: `${method.toUpperCase()} ${path.replace(/\{\w+\}/g, '{id}')}`,
        ...operation,
      })),
    );
  });
  const routesWhere = (test) => operations.filter(test).map(({ route }) => route);

  it('has every route', () => {
    expect(routesWhere(() => true)).toEqual(
      expect.arrayContaining([
        ...['GET /health', 'POST /auth/register', 'POST /auth/token', 'GET /auth/me', 'GET /tools'],
        ...['POST /sessions', 'GET /sessions', 'GET /sessions/{id}', 'PATCH /sessions/{id}', 'DELETE /sessions/{id}'],
        ...['GET /sessions/{id}/messages', 'DELETE /sessions/{id}/messages', 'POST /sessions/{id}/run'],
        ...['GET /runs/{id}/status', 'GET /runs/{id}/steps', 'GET /runs/{id}/stream', 'DELETE /runs/{id}'],
        ...['POST /memory', 'GET /memory', 'GET /memory/search', 'DELETE /memory/{id}'],
      ]),
    );
  });

  it('gives each route a tag, a summary and the schema of its success', () => {
    const describesSuccess = ({ responses }) =>
      Object.entries<Json>(responses).some(
        ([status, { content }]) => status === '204' || (status[0] === '2' && content),
      );
    expect(routesWhere(({ tags, summary }) => !tags?.length || !summary)).toEqual([]);
    expect(routesWhere((operation) => !describesSuccess(operation))).toEqual([]);
  });

  it('marks the routes that need a token', () => {
    const open = routesWhere(({ security = document.security }) => !security?.length);
    expect(open.filter((route) => / \/(sessions|runs|memory|tools|auth\/me)/.test(route))).toEqual([]);
    expect(open).toContain('POST /auth/register');
  });

  it('refers only to schemas that it has, and gives examples', () => {
    const names = [...JSON.stringify(document).matchAll(/#\/components\/schemas\/(\w+)/g)].map(([, name]) => name);
    expect(Object.keys(document.components.schemas)).toEqual(expect.arrayContaining(names));
    expect(JSON.stringify(document.components.schemas)).toMatch(/"examples?":/);
  });
});
