import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { FILES_READ, loadConfig } from '#config';
import { Outbound } from '#outbound';
import { compileUnlimited } from '../json-schema.js';
import { defineOpenApiTools } from './openapi-tools.js';

const folder = mkdtempSync(join(tmpdir(), 'agentcore-openapi-'));
const outbound = new Outbound({ exceptions: [] });
/** Answers with the request that it got. */
const echo = createServer(async (request, response) => {
  const { method, url, headers } = request;
  response.statusCode = url === '/v2/broken' ? 503 : 200;
  response.end(JSON.stringify({ method, url, headers, body: await text(request) }));
});
let origin;

beforeAll(async () => {
  await once(echo.listen(0, '127.0.0.1'), 'listening');
  origin = `http://127.0.0.1:${echo.address().port}`;
});
afterAll(async () => {
  await outbound.close();
  echo.close();
  rmSync(folder, { recursive: true });
});

function load(description, settings = {}) {
  const isWritten = typeof description === 'string' || Buffer.isBuffer(description);
  writeFileSync(
    join(folder, 'shop.api'),
    isWritten ? description : JSON.stringify({ openapi: '3.0.3', ...description }),
  );
  const CONFIG_FILE = join(folder, 'agentcore.json');
  const shop = { spec: 'shop.api', baseUrl: `${origin}/v2/`, ...settings };
  writeFileSync(CONFIG_FILE, JSON.stringify({ openapi: { shop } }));
  const config = loadConfig({ CONFIG_FILE, ENV_FILE: join(folder, 'none') });
  const warnings = [];
  const log = { warn: (_message, fields) => warnings.push(fields) };
  const tools = defineOpenApiTools('shop', config.file.openapi.shop, config, outbound, log);
  return { tools, warnings, names: tools.map(({ name }) => name) };
}

const toolAt = (path, operation, settings = {}) => load({ paths: { [path]: { post: operation } } }, settings).tools[0];
const bodyOf = (schema, type = 'application/json', encoding = {}) => ({
  requestBody: { content: { [type]: { schema, encoding } } },
});
const ref = (name) => ({ $ref: `#/components/schemas/${name}` });

async function send(tool, args) {
  expect(tool.findProblem(args)).toBeUndefined();
  const signal = AbortSignal.timeout(30_000);
  return JSON.parse(await tool.run(args, { userId: 'u', sessionId: 's', runId: 'r', idempotencyKey: 'k', signal }));
}

describe('a description', () => {
  const YAML = 'openapi: 3.0\npaths:\n  /a:\n    get:\n      operationId: a\n';
  const JSON_TEXT = '{\n\t"openapi": "3.1.0", "paths": {"/a": {"get": {"operationId": "a"}}}}';

  it.each([
    ['a byte order mark and CRLF', `\ufeff${YAML.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\ufeff${JSON_TEXT}`, 'utf16le')],
    ['comments and a trailing comma', `// Ours.\n${JSON_TEXT.replace(/}$/, ',}')}`],
    ['a brace under its key', `${YAML}      x-sample: {\n      "a": 1\n      }\n`],
    ['a repeated key, a stray control and a last ---', `${YAML}      summary: a\n      summary: it\u0092s\n---\n`],
    ['a merge key', 'openapi: 3.1.0\nx-a: &a { operationId: a }\npaths:\n  /a:\n    get:\n      <<: *a\n'],
  ])('may have %s', (_, description) => {
    expect(load(description).names).toEqual(['shop__a']);
  });

  it('is among the files to watch, even while it is missing', () => {
    expect(() => load(YAML, { spec: 'later.yaml' })).toThrow('no such file');
    expect(FILES_READ).toContain(join(folder, 'later.yaml'));
  });

  it('keeps the dates, words and numbers of a YAML enum of strings as strings', () => {
    const parameter = '{ name: v, in: query, schema: { type: string, enum: [2024-01-01, no, 1] } }';
    const [tool] = load(`${YAML}      parameters: [${parameter}]`).tools;
    expect(tool.parameters.properties.v.enum).toEqual(['2024-01-01', 'no', '1']);
  });

  it.each([
    [/spec: .*no such file/, YAML, { spec: 'none.yaml' }],
    [/spec: must be the path of a file/, YAML, { spec: 'http://127.0.0.1:1/shop.yaml' }],
    [/spec: .*not valid YAML at line 6/, `${YAML}     summary: a: b`, {}],
    [/spec: .*not valid JSON at line 2/, '{\n"openapi" 3}', {}],
    [/spec: .*not UTF-8/, Buffer.from(`${YAML}# café`, 'latin1'), {}],
    [/spec: .*Swagger 2/, 'swagger: "2.0"', {}],
    [/spec: .*not an OpenAPI/, '', {}],
    [/spec: .*no operation/, 'openapi: 3.1.0', {}],
    [/operations: .*no operation b, c\./, YAML, { operations: ['a', 'b', 'c'] }],
    [/baseUrl: it is needed/, `${YAML}servers: [{ url: /v1 }]`, { baseUrl: undefined }],
  ])('stops the start with %s', (message, description, settings) => {
    expect(() => load(description, settings)).toThrow(new RegExp(`line 1: openapi.shop.${message.source}`));
  });

  it('gives the address when the config has none, and only then', async () => {
    const servers = [{ url: 'http://127.0.0.1:{port}/own', variables: { port: { default: new URL(origin).port } } }];
    const description = { servers, paths: { '/a': { get: {} }, '/b': { servers: [{ url: '/other' }], get: {} } } };
    const urls = (settings) =>
      Promise.all(load(description, settings).tools.map(async (tool) => (await send(tool, {})).url));
    expect(await urls({ baseUrl: undefined })).toEqual(['/own/a', '/other/b']);
    expect(await urls({})).toEqual(['/v2/a', '/v2/b']);
  });

  it.each([
    [/holds a file/, bodyOf({ properties: { photo: { type: 'string', format: 'binary' } } }, 'multipart/form-data')],
    [/application\/xml/, bodyOf({}, 'application/xml')],
    [/outside the file/, bodyOf({ $ref: 'http://127.0.0.1:1/order.json' })],
    [/outside the file/, { parameters: [{ $ref: './shop.api' }] }],
    [/leads to nothing/, bodyOf({ items: ref('Missing') })],
    [/only to itself/, { parameters: [{ $ref: '#/paths/~1bad/post/parameters/0' }] }],
    [/cookie sid/, { parameters: [{ name: 'sid', in: 'cookie', required: true }] }],
  ])('loses only the operation of which the log says %s', (reason, post) => {
    const { names, warnings } = load({ paths: { '/bad': { post }, '/good': { get: {} } } });
    expect(names).toEqual(['shop__get_good']);
    expect(warnings).toEqual([
      { openapi: 'shop', operation: 'post_bad (POST /bad)', reason: expect.stringMatching(reason) },
    ]);
  });

  it('gives legal and distinct names, whatever the order and the list of operations', () => {
    const ids = ['a/b', 'a.b', 'a_b', 'twice', 'twice', 'x'.repeat(80), `${'x'.repeat(80)}y`, '注文', '返品'];
    const paths = ids.map((operationId, index) => [`/p${index}`, { get: { operationId } }]);
    const { names } = load({ paths: Object.fromEntries(paths) });
    expect(new Set(names.filter((name) => /^shop__[\w-]{1,58}$/.test(name))).size).toBe(ids.length);
    expect(load({ paths: Object.fromEntries(paths.toReversed()) }).names).toEqual(names.toReversed());
    const listed = load({ paths: Object.fromEntries(paths) }, { operations: ['a/b', 'GET /p4'] });
    expect(listed.names).toEqual([names[0], names[4]]);
  });
});

describe('a schema', () => {
  const withBody = (schema, schemas = {}, openapi = '3.0.3') =>
    load({ openapi, paths: { '/a': { post: bodyOf(schema) } }, components: { schemas } }).tools[0];

  it('has the definitions that it needs, circular ones too, and no others', () => {
    const tool = withBody(ref('Order'), {
      Order: { properties: { lines: { items: ref('Line') } } },
      Line: { required: ['sku'], properties: { order: ref('Order') } },
      Unused: { $ref: 'elsewhere.yaml' },
    });
    expect(Object.keys(tool.parameters.$defs)).toEqual(['Line', 'Order']);
    expect(tool.findProblem({ body: { lines: [{ sku: 1, order: { lines: [{}] } }] } })).toMatch(/lines\/0 .*sku/);
  });

  it('keeps the nearest definitions of a web that is too large', () => {
    const typeAt = (index) => ({ description: 'x'.repeat(1000), properties: { next: ref(`T${(index + 1) % 500}`) } });
    const tool = withBody(
      ref('T0'),
      Object.fromEntries(Array.from({ length: 500 }, (_, at) => [`T${at}`, typeAt(at)])),
    );
    expect(JSON.stringify(tool.parameters).length).toBeLessThan(70_000);
    expect(tool.parameters.$defs.T1.properties.next).toEqual({ $ref: '#/$defs/T2' });
    expect(compileUnlimited(tool.parameters, 'arguments')({ body: {} })).toBeUndefined();
  });

  const Stored = { properties: { id: { type: 'string', readOnly: true }, name: { type: 'string' } } };
  it.each([
    ['3.0.3', { type: 'string', enum: ['a'], nullable: true }, null, 'b'],
    ['3.0.3', { allOf: [ref('Word')], nullable: true }, null, 1],
    ['3.0.3', { type: 'number', minimum: 0, exclusiveMinimum: true, multipleOf: 0.01 }, 19.99, 0],
    ['3.0.3', { allOf: [ref('Stored'), { required: ['id', 'name'] }] }, { name: 'a' }, {}],
    ['3.0.3', { oneOf: [{ type: 'object' }, { type: 'object', required: ['a'] }] }, { a: 1 }, 1],
    ['3.0.3', { type: 'string', required: true, pattern: '(?i)a', maxLength: '9' }, 'b', 1],
    ['3.0.3', { ...ref('Word'), maxLength: 1 }, 'ab', 1],
    ['3.1.0', { ...ref('Word'), maxLength: 1 }, 'a', 'ab'],
    ['3.1.0', { type: ['array', 'null'], prefixItems: [{ const: 1 }], items: false }, [1], [1, 2]],
  ])('of %s means what it says: %j', (openapi, schema, good, bad) => {
    const tool = withBody(schema, { Word: { type: 'string' }, Stored }, openapi);
    expect(tool.findProblem({ body: good })).toBeUndefined();
    expect(tool.findProblem({ body: bad })).toMatch(/^body/);
  });
});

describe('an argument', () => {
  const list = ['a,b', 'c'];
  const point = { x: 1, y: 2 };

  it.each([
    ['path', {}, list, '/a%2Cb,c'],
    ['path', { explode: true }, point, '/x=1,y=2'],
    ['path', { style: 'label', explode: true }, list, '/.a%2Cb.c'],
    ['path', { style: 'matrix' }, point, '/;v=x,1,y,2'],
    ['path', { style: 'matrix', explode: true }, list, '/;v=a%2Cb;v=c'],
    ['query', {}, list, '/a?v=a%2Cb&v=c'],
    ['query', {}, point, '/a?x=1&y=2'],
    ['query', {}, false, '/a?v=false'],
    ['query', {}, null, '/a'],
    ['query', { explode: false }, point, '/a?v=x,1,y,2'],
    ['query', { style: 'spaceDelimited' }, list, '/a?v=a%2Cb%20c'],
    ['query', { style: 'pipeDelimited' }, list, '/a?v=a%2Cb%7Cc'],
    ['query', { style: 'deepObject' }, { x: { y: [1] } }, '/a?v%5Bx%5D%5By%5D%5B0%5D=1'],
    ['query', { content: { 'application/json': {} } }, [1], '/a?v=%5B1%5D'],
  ])('in the %s with %j is written as OpenAPI says: %j', async (location, style, v, url) => {
    const tool = toolAt(location === 'path' ? '/{v}' : '/a', { parameters: [{ name: 'v', in: location, ...style }] });
    expect((await send(tool, { v })).url).toBe(`/v2${url}`);
  });

  it('stays in its place, or is refused', async () => {
    const parameters = [{ name: 'note', in: 'query' }];
    const tool = toolAt('/{id}/items', { parameters }, { baseUrl: `${origin}/v2?key=1` });
    const pieces = fc.constantFrom(...'./\\?#&=;@:%+ \t\né', '..', '%2e', '//', '{id}', '$&', 'a');
    const texts = fc.string({ unit: pieces, maxLength: 4 });
    const property = fc.asyncProperty(texts, texts, async (id, note) => {
      if (tool.findProblem({ id, note })) return expect(id).toMatch(/^$|(^|[/\\])\.\.?($|[/\\;])/);
      const [path, query] = (await send(tool, { id, note })).url.split('?');
      expect(path.split('/').map(decodeURIComponent)).toEqual(['', 'v2', id, 'items']);
      expect([...new URLSearchParams(query)].flat()).toEqual(['key', '1', 'note', note]);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it.each([
    [/^id /, { id: '..' }],
    [/^id /, { id: 'a/../../admin' }],
    [/^id /, { id: '' }],
    [/^X-Tenant /, { id: 'a', 'X-Tenant': 'a\r\nX-More: 1' }],
    [/^filter .*"Customer"/, { id: 'a', filter: { Customer: 'another' } }],
    [/^filter .*"key\[\]"/, { id: 'a', filter: { 'key[]': '2' } }],
    [/"key"/, { id: 'a', key: '2' }],
  ])('is refused with %s: %j', (problem, args) => {
    const inQuery = ['filter', 'customer', 'key'].map((name) => ({ name, in: 'query' }));
    const parameters = [...inQuery, { name: 'X-Tenant', in: 'header' }];
    expect(toolAt('/{id}', { parameters }, { baseUrl: `${origin}?key=1` }).findProblem(args)).toMatch(problem);
  });

  it("can't be a configured header, one of ours, or one that redirects the request", async () => {
    const names = ['X-KEY', 'x_key', 'X-AgentCore-End-User', 'Idempotency-Key', 'Host', 'X-HTTP-Method-Override'];
    const parameters = [...names, 'X-Tags'].map((name) => ({ name, in: 'header', required: true }));
    const responses = { 200: { content: { 'application/xml': {}, 'application/json': {} } } };
    const tool = toolAt('/a', { parameters, responses }, { headers: { 'x-key': 'ours' } });
    expect(Object.keys(tool.parameters.properties)).toEqual(['X-Tags']);
    const { headers } = await send(tool, { 'X-Tags': ['a', 'b'] });
    expect(headers).toMatchObject({
      'x-key': 'ours',
      'x-tags': 'a,b',
      'idempotency-key': 'k',
      accept: 'application/json',
    });
    expect(headers['content-type']).toBeUndefined();
  });

  it("gets its place as a prefix if its name is taken, and an operation's replaces its path's", async () => {
    const parameters = ['id', 'body'].map((name) => ({ name, in: 'query' }));
    const shared = [{ name: 'id', in: 'query', schema: { type: 'boolean' } }];
    const [tool] = load({
      paths: { '/{id}?v=1#put': { parameters: shared, put: { parameters, ...bodyOf({}) } } },
    }).tools;
    const sent = await send(tool, { id: 'a', query_id: 'b', query_body: 'c', body: ['d'] });
    expect(sent).toMatchObject({ method: 'PUT', url: '/v2/a?v=1&id=b&body=c', body: '["d"]' });
  });
});

describe('a body', () => {
  const fields = { note: 'a&b "c"', tags: ['x', 'y'], size: { cm: 1 }, none: null };

  it.each([
    ['application/x-www-form-urlencoded', {}, ['size', '{"cm":1}']],
    ['application/x-www-form-urlencoded', { size: { style: 'deepObject' } }, ['size[cm]', '1']],
    ['multipart/form-data', {}, ['size', '{"cm":1}']],
  ])('is sent as %s with the encoding %j', async (type, encoding, size) => {
    const { headers, body } = await send(toolAt('/a', bodyOf({ type: 'object' }, type, encoding)), { body: fields });
    const form = await new Response(body, { headers: { 'content-type': headers['content-type'] } }).formData();
    expect([...form]).toEqual([['note', fields.note], ['tags', 'x'], ['tags', 'y'], size]);
  });

  it.each([
    ['application/merge-patch+json', fields, JSON.stringify(fields)],
    ['text/plain', 'Hello.', 'Hello.'],
  ])('keeps the type %s', async (type, value, body) => {
    const sent = await send(toolAt('/a', bodyOf({}, type)), { body: value });
    expect(sent).toMatchObject({ body, headers: { 'content-type': type } });
  });
});

it("after a 5xx, a call's outcome is unknown", async () => {
  const [get, post] = load({ paths: { '/broken': { get: {}, post: {} } } }).tools;
  await expect(send(post, {})).rejects.toMatchObject({ outcome: 'unknown' });
  await expect(send(get, {})).rejects.toMatchObject({
    message: 'it answered 503.',
    body: expect.stringContaining('GET'),
  });
});
