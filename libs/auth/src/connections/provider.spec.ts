import { expect, test } from '@jest/globals';
import { GrantRefused, Provider } from './provider.js';

function renewAt(answer: object, sent: { headers?: Record<string, string> } = {}) {
  const details = {
    tokenUrl: 'http://127.0.0.1/token',
    clientId: 'a-b',
    clientSecret: 'c_d.e',
    clientAuth: 'basic',
  } as const;
  const fetch = (_, request) => (Object.assign(sent, request), Promise.resolve(Response.json(answer)));
  return new Provider('chat', details, 'http://127.0.0.1/back', { fetch } as never).renew('old');
}

test.each([
  { access_token: 'new', token_type: 'bot' },
  { access_token: 'bot', authed_user: { access_token: 'new', token_type: 'user' } },
  { access_token: 'new', scope: ['read'], refresh_token: null, expires_in: null },
])('a token is taken from %j', async (answer) => {
  expect(await renewAt(answer)).toEqual({ accessToken: 'new', refreshToken: 'old' });
});

test("a provider's own fault does not cost a user their credential", async () => {
  await expect(renewAt({ ok: false, error: 'internal_error' })).rejects.toMatchObject({ code: 'provider_unavailable' });
  await expect(renewAt({ ok: false, error: 'invalid_refresh_token' })).rejects.toBeInstanceOf(GrantRefused);
});

test('basic authentication leaves "-", "_" and "." as they are', async () => {
  const sent: { headers?: Record<string, string> } = {};
  await renewAt({ access_token: 'new' }, sent);
  expect(sent.headers?.authorization).toBe(`Basic ${btoa('a-b:c_d.e')}`);
});
