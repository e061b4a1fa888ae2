import { expect, test } from '@jest/globals';
import express from 'express';
import supertest from 'supertest';
import { loadConfig } from '#config';
import { basePathOf, findBasePath } from '../../apps/api/src/http/base-path.js';
import { say } from '../support/model/index.js';
import { useServer } from '../support/use-server.js';

const server = useServer({ settings: { TRUST_PROXY: 'loopback' } });
const { model, user, sandbox } = server;
const PREFIX = 'X-Forwarded-Prefix';

test('every address that the server hands out is under the prefix of that request', async () => {
  const [session] = [await user.newSession(), await user.newSession()];
  const { message } = model.on('Hi.', () => say('Hello.'));
  for (const base of ['/help/agent', '']) {
    const send = (method, path, body?) => user.request(method, path, body).set(PREFIX, base);
    const { body: run } = await send('post', `/sessions/${session}/run`, { message });
    await user.ended(run.run_id);
    expect(run.stream_url.split('?')[0]).toBe(`${base}/runs/${run.run_id}/stream`);
    expect((await send('get', '/sessions?limit=1')).links.next!.split('?')[0]).toBe(`${base}/sessions`);
    await send('get', '/')
      .expect('Location', `${base}/console/`)
      .expect('Vary', /X-Forwarded-Prefix/);
    expect((await send('get', '/scalar')).text).toContain(`src="${base}/scalar/start.js"`);
    const { servers, components } = (await send('get', '/openapi.json')).body;
    expect(servers).toEqual(base ? [{ url: base }] : []);
    expect(components.securitySchemes.oauth2.flows.password.tokenUrl).toBe(`${base}/auth/token`);
  }
});

test.each([
  '//example.com',
  '/\\example.com',
  'https://example.com',
  'agent',
  '/a"><b',
  '/a/../b',
  '/a?b',
  '/a'.repeat(251),
])('the prefix %.30s is refused', async (prefix) => {
  const { body } = await user.request('get', '/').set(PREFIX, prefix).expect(400);
  expect(body.error.code).toBe('bad_forwarded_prefix');
});

test.each([
  [{}, '/proxy', '/shop/agent', '/shop/agent'],
  [{ TRUST_PROXY: '10.0.0.1' }, '/proxy', '/shop/agent', '/shop/agent'],
  [{ TRUST_PROXY: 'true' }, '/proxy/', '/shop/agent/', '/proxy/shop/agent'],
  [{ TRUST_PROXY: 'true' }, '/outer, /inner', '/shop/agent', '/outer/inner/shop/agent'],
  [{ TRUST_PROXY: 'true', PUBLIC_URL: 'https://example.com/hilfe/büro/' }, '/proxy', '/shop/agent', '/hilfe/b%C3%BCro'],
  [{ PUBLIC_URL: 'https://example.com' }, '/proxy', '/shop/agent', ''],
  [{}, '', '/a$&(b);/agent', '/a%24%26%28b%29%3B/agent'],
])('with %j and the prefix %j, a mount at %s gives %j', async (settings, prefix, path, base) => {
  const { env } = loadConfig(sandbox.settings(settings));
  const ours = express().set('trust proxy', env.TRUST_PROXY);
  ours.use(findBasePath(env), (_, response) => void response.json(basePathOf(response)));
  const host = express().use('/:tenant/agent', (request, response) => ours(request, response));
  expect((await supertest(host).get(path).set(PREFIX, prefix)).body).toBe(base);
});

test.each(['/agent', 'https://example.com/agent?a=1', 'https://me:pw@example.com'])(
  'PUBLIC_URL=%s stops the start',
  (PUBLIC_URL) => {
    expect(() => loadConfig(sandbox.settings({ PUBLIC_URL }))).toThrow(/^PUBLIC_URL must/);
  },
);
